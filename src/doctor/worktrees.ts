import { existsSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { STORE_NAMES } from '../core/grant';
import { type Configuration, SETTINGS_FILE } from '../core/settings';
import { readIfPresent } from '../system/configuration';
import { findRepository, type GitContext, gitList } from '../system/git';
import { carriedKey } from '../system/repository-key';
import { listPersonalFiles } from '../verify/personal-files';
import type { DiagnosisItem } from './item';

/** How a seat's worktree will differ from the main checkout, and what the user has let out of the sandbox. */
export async function checkWorktrees(main: GitContext, { settings, own }: Configuration): Promise<DiagnosisItem[]> {
  const [personal, dotenv, tracked] = await Promise.all([
    listPersonalFiles(main),
    gitList(main, ['ls-files', '-z', '-oi', '--exclude-standard', '--', ':(glob).env*']),
    existsSync(join(main.cwd, '.gitmodules')) ? gitList(main, ['ls-files', '-z', '--stage']) : [],
  ]);
  const submodules = tracked.flatMap((entry) => /^160000 .*?\t(.*)/s.exec(entry)?.[1] ?? []);
  const included = existsSync(join(main.cwd, '.worktreeinclude'))
    ? await gitList(main, ['ls-files', '-z', '-oi', '--exclude-from=.worktreeinclude', '--', ':(glob).env*'])
    : [];
  const isCopied = (name: string): boolean =>
    included.includes(name) || (settings.copy ?? []).some((glob) => picomatch.isMatch(name, glob, { dot: true }));
  const grants = own.grants ?? [];
  const lists = {
    'A seat gets a copy of your untracked': personal.map((name) => name.split('/').slice(0, 2).join('/')),
    [`A seat lacks these until "copy" in ${SETTINGS_FILE} names them:`]: dotenv.filter((name) => !isCopied(name)),
    'These submodules are empty in your checkout, and so in a seat:': submodules.filter(
      (path) => !existsSync(join(main.cwd, path, '.git')),
    ),
    'You have opened the sandbox to': grants.flatMap((grant) =>
      'path' in grant ? grant.path : 'port' in grant ? `port ${grant.port}` : [],
    ),
    'Commands may use your': grants.flatMap((grant) =>
      'store' in grant ? STORE_NAMES[grant.store] : 'name' in grant ? `variable ${grant.name}` : [],
    ),
    'You let these run outside the sandbox:': grants.flatMap((grant) => ('command' in grant ? grant.command : [])),
  };
  const lines = Object.entries(lists).flatMap(([lead, names]) =>
    names.length > 0 ? `${lead} ${[...new Set(names)].join(', ')}.` : [],
  );
  return lines.length > 0 ? [{ id: 'worktrees', status: 'ok', message: lines.join('\n') }] : [];
}

/** Tasks follow a moved repository by the key that it carries. One that an earlier version last used has none. */
export async function checkMove(main: GitContext): Promise<DiagnosisItem[]> {
  if (carriedKey((await findRepository(main)).repository.commonDir)) return [];
  const fields = await gitList(main, ['worktree', 'list', '--porcelain', '-z']);
  const ours = fields.flatMap((field) => /^worktree (.*\/pair-watch(?:-work)?\/worktrees\/.*)/s.exec(field)?.[1] ?? []);
  return ours.flatMap((worktree): DiagnosisItem[] => {
    const before = /^gitdir: (.*?)(\/\.git)?\/worktrees\/[^/]+$/s.exec(
      readIfPresent(join(worktree, '.git')) ?? '',
    )?.[1];
    if (!before || existsSync(before)) return [];
    const message = `This repository has moved from ${before}, and the task in ${worktree} is known only there.`;
    return [
      {
        id: 'worktrees',
        status: 'warn',
        message,
        remedy: 'Move it back, run pair-watch status there once, and move it again.',
      },
    ];
  });
}
