import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { type Cli, cliTitles } from '../../core/candidate';
import { describeError, PairWatchError } from '../../core/errors';
import { normalizeText, oneLine } from '../../core/text';
import { readIfPresent } from '../../system/configuration';
import type { Environment } from '../../system/environment';
import { userPlaces } from '../../system/places';
import { isNewer, readBuild } from '../../system/programs';
import { agents } from '..';
import { profileOf, withProfile } from '../markers';
import { presentClis } from '../present';
import { pluginFolder, writePlugin } from './folder';
import { type Installation, readInstallations, withInstallations } from './installations';
import type { PluginStatus } from './installer';

/** Changes that are found but not yet made. With no `changes`, there is nothing to do. */
export interface Proposal {
  changes: string[];
  notes: string[];
  apply(): Promise<void>;
}

/** Refuses, with nothing changed, if any CLI's settings cannot be read. */
export function proposeInstall(programs: string, env: Environment, only?: Cli): Proposal {
  const places = userPlaces(env);
  const folder = pluginFolder(places);
  const found = presentClis(env, only).map((cli) => ({ cli, ...statusOf(cli, env) }));
  const targets = found.filter(({ source = folder }) => source === folder).map(({ cli }) => cli);
  const notes = found.flatMap(({ cli, source, warning }) =>
    targets.includes(cli)
      ? (warning ?? [])
      : `${cliTitles[cli]} already has a pair-watch marketplace, from ${source}. It is left as it is.`,
  );
  const changes = targets.flatMap((cli) => agents[cli].installer.changes(env));
  return {
    changes: [`Copy the skills and the programs that they call to ${places.dataRoot}.`, ...changes],
    notes,
    apply: () =>
      withInstallations(places, async (installations, save) => {
        const version = await writePlugin(programs, places);
        const profile = profileOf(env);
        for (const cli of targets) {
          const file = agents[cli].installer.settingsFile(env);
          const text = readIfPresent(file);
          const installation = installations.get(file) ?? { cli, file, profile, before: text, after: text };
          installations.set(file, installation);
          // Saved first, so that an install which stops halfway can be undone.
          await save();
          await add(installation, version, programs, env).finally(save);
        }
      }),
  };
}

export function proposeUninstall(env: Environment): Proposal {
  const places = userPlaces(env);
  const folder = pluginFolder(places);
  const installed = [...readInstallations(places).values()];
  for (const installation of installed) statusOf(installation.cli, withProfile(env, installation.profile));
  const changes = installed.map(({ cli, file }) => `${cliTitles[cli]}: remove the plugin, and our entries in ${file}.`);
  return {
    changes: changes.length > 0 ? [...changes, `Delete ${folder}.`] : [],
    notes:
      changes.length > 0
        ? ['Then restart the chats that are open. Until you do, they print errors from our hooks.']
        : [],
    apply: () =>
      withInstallations(places, async (installations, save) => {
        for (const installation of installations.values()) {
          await remove(installation, folder, withProfile(env, installation.profile));
          installations.delete(installation.file);
          await save();
        }
        await rm(folder, { recursive: true, force: true });
      }),
  };
}

/** Brings up to date what an older build installed. A plugin that the person has switched off or removed stays so. */
export async function updatePlugin(programs: string, env: Environment): Promise<void> {
  const places = userPlaces(env);
  const build = await readBuild(programs);
  const isBehind = (installation: Installation): boolean => !!installation.build && isNewer(build, installation.build);
  if (![...readInstallations(places).values()].some(isBehind)) return;
  await withInstallations(places, async (installations, save) => {
    for (const installation of [...installations.values()].filter(isBehind)) {
      const version = await writePlugin(programs, places);
      const { enabled, source } = statusOf(installation.cli, withProfile(env, installation.profile));
      if (!enabled || source !== pluginFolder(places) || version === installation.version) installation.build = build;
      else await add(installation, version, programs, env);
      await save();
    }
  });
}

async function add(installation: Installation, version: string, programs: string, env: Environment): Promise<void> {
  const { cli, file } = installation;
  const untouched = readIfPresent(file) === installation.after;
  await mkdir(dirname(file), { recursive: true });
  await agents[cli].installer.add(pluginFolder(userPlaces(env)), withProfile(env, installation.profile)).finally(() => {
    if (untouched) installation.after = readIfPresent(file);
  });
  Object.assign(installation, { version, build: await readBuild(programs) });
}

/** The CLIs rewrite their files in their own layout, so a file that only we have changed gets its bytes back. */
async function remove({ cli, file, before, after }: Installation, folder: string, env: Environment): Promise<void> {
  const untouched = readIfPresent(file) === after;
  await agents[cli].installer.remove(folder, env, before ?? '');
  if (untouched) await (before === undefined ? rm(file, { force: true }) : writeFileAtomic(file, before));
}

function statusOf(cli: Cli, env: Environment): PluginStatus {
  const file = agents[cli].installer.settingsFile(env);
  const text = normalizeText(readIfPresent(file) ?? '');
  try {
    return agents[cli].installer.read(text);
  } catch (error) {
    const message = `${file} cannot be parsed: ${oneLine(describeError(error), 200)}`;
    throw new PairWatchError('input', message, 'Nothing was changed. Repair the file and try again.');
  }
}
