import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import writeFileAtomic from 'write-file-atomic';
import type { Cli } from '../../core/candidate';
import { readIfPresent } from '../../system/configuration';
import type { Environment } from '../../system/environment';
import type { UserPlaces } from '../../system/places';
import type { Build } from '../../system/programs';

/** Our plugin in one CLI's settings, with what it takes to undo that. */
export interface Installation {
  cli: Cli;
  /** The settings file. */
  file: string;
  profile: Environment;
  /** The file's text before our first change, and after our last one for as long as nobody else had changed it. */
  before?: string;
  after?: string;
  /** The plugin's version, and the newest build that has looked at it. */
  version?: string;
  build?: Build;
}

type Installations = Map<string, Installation>;

/** Settings may hold keys, so this lies in the state folder, which seats cannot read. */
const recordFile = ({ stateRoot }: UserPlaces): string => join(stateRoot, 'installations.json');

export function readInstallations(places: UserPlaces): Installations {
  const list: Installation[] = JSON.parse(readIfPresent(recordFile(places)) ?? '[]');
  return new Map(list.map((installation) => [installation.file, installation]));
}

/** Runs alone among windows and watchers, which may all notice an update at once. */
export async function withInstallations(
  places: UserPlaces,
  change: (installations: Installations, save: () => Promise<void>) => Promise<void>,
): Promise<void> {
  const file = recordFile(places);
  await mkdir(places.stateRoot, { recursive: true, mode: 0o700 });
  const release = await lock(file, { realpath: false, retries: { retries: 600, factor: 1, minTimeout: 100 } });
  try {
    const installations = readInstallations(places);
    const save = (): Promise<void> =>
      writeFileAtomic(file, JSON.stringify([...installations.values()]), { mode: 0o600 });
    await change(installations, save);
  } finally {
    await release();
  }
}
