import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { readIfPresent } from '../../system/configuration';
import type { UserPlaces } from '../../system/places';
import { installPrograms, readBuild } from '../../system/programs';
import { agents } from '..';

/** A marketplace and a plugin in one. It lies outside the extension's folder, which an update deletes. */
export const pluginFolder = ({ dataRoot }: UserPlaces): string => join(dataRoot, 'plugin');

/** Writes this build's plugin unless it is there, and gives its version, which changes with its content. */
export async function writePlugin(programs: string, places: UserPlaces): Promise<string> {
  await installPrograms(programs, places);
  const folder = pluginFolder(places);
  const manifests = (version: string): [string, string][] =>
    Object.values(agents)
      .flatMap(({ installer }) => Object.entries(installer.manifests(version)))
      .map(([path, content]) => [path, JSON.stringify(content)]);
  const skills = await skillFiles(programs);
  const digest = createHash('sha256').update(JSON.stringify([skills, manifests('')]));
  const version = `${(await readBuild(programs)).version}-b${digest.digest('hex').slice(0, 8)}`;
  // The manifests come last, so that a folder which has them is whole.
  if (manifests(version).every(([path, text]) => readIfPresent(join(folder, path)) === text)) return version;
  await rm(folder, { recursive: true, force: true });
  for (const [path, content] of [...skills, ...manifests(version)]) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  return version;
}

async function skillFiles(programs: string): Promise<[string, Buffer][]> {
  const entries = await readdir(join(programs, 'skills'), { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return Promise.all(paths.sort().map(async (path) => [relative(programs, path), await readFile(path)]));
}
