import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { byVersion } from '../core/version';
import type { UserPlaces } from './places';

export interface Build {
  version: string;
  builtAt: number;
}

const KEPT_BUILDS = 5;
const buildName = ({ version, builtAt }: Build): string => `${version}-${builtAt}`;

export async function readBuild(programs: string): Promise<Build> {
  return JSON.parse(await readFile(join(programs, 'build.json'), 'utf8'));
}

export function isNewer(build: Build, other: Build): boolean {
  return byVersion(buildName(build), buildName(other)) > 0;
}

/**
 * Copies our programs out of the extension's folder, which an update deletes, and points the shims in `places.bin`
 * (`pair-watch`, `pair-watch-hook`) at the newest copy. Returns the folder of that copy: a watcher started from an
 * older one would be replaced by the next hook, in the middle of its client's call.
 */
export async function installPrograms(programs: string, places: UserPlaces): Promise<string> {
  const builds = join(places.dataRoot, 'programs');
  const copy = join(builds, buildName(await readBuild(programs)));
  await Promise.all([mkdir(builds, { recursive: true }), mkdir(places.bin, { recursive: true })]);
  if (!existsSync(copy)) {
    const staging = await mkdtemp(join(builds, '.staging-'));
    await cp(programs, staging, { recursive: true });
    await rename(staging, copy).catch(async (error) => {
      await rm(staging, { recursive: true });
      if (!existsSync(copy)) throw error;
    });
  }
  const names = (await readdir(builds)).filter((name) => !name.startsWith('.')).sort(byVersion);
  const newest = join(builds, names.at(-1) ?? '');
  const outdated = names.slice(0, -KEPT_BUILDS).map((name) => join(builds, name));
  await Promise.all([
    writeShim(join(places.bin, 'pair-watch'), join(newest, 'cli.mjs')),
    writeShim(join(places.bin, 'pair-watch-hook'), join(newest, 'hook.mjs')),
    ...outdated.filter((folder) => folder !== copy).map((folder) => rm(folder, { recursive: true, force: true })),
  ]);
  return newest;
}

/** The editor's own Node can move when the editor updates, so the shim falls back to the one on PATH. */
async function writeShim(file: string, script: string): Promise<void> {
  // Every command reads its build, and few write a shim.
  const [{ default: shell }, { default: writeFileAtomic }] = await Promise.all([
    import('shell-quote'),
    import('write-file-atomic'),
  ]);
  const lines = [
    '#!/bin/sh',
    `node=${shell.quote([process.execPath])}`,
    '[ -x "$node" ] || node=node',
    `ELECTRON_RUN_AS_NODE=1 exec "$node" ${shell.quote([script])} "$@"`,
  ];
  return writeFileAtomic(file, `${lines.join('\n')}\n`, { mode: 0o755, fsync: false });
}
