import { mkdir, mkdtemp, readdir, realpath, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from '../../system/folders';
import { type GitContext, git, gitList, tryGit } from '../../system/git';
import type { Site } from '../request';

/** Two throwaway copies of the project, which no seat can write. */
export interface Workspace {
  /** The base. The reviewer runs here, so its CLI loads the base's instructions and settings. */
  before: string;
  /** The candidate, less every file that a CLI might load by itself. */
  after: string;
  /** The base's instructions for agents. A CLI loads only its own file, and a locked-down Claude Code loads none. */
  rules: string;
  /** Sees the repository's objects, and none of its configuration, attributes or filters. */
  git: GitContext;
}

const STEERS_A_CLI = /(^|\/)((CLAUDE(\.local)?|AGENTS(\.override)?)\.md$|\.mcp\.json$|\.(claude|codex|agents)(\/|$))/i;
const RULE_FILES = ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'];
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

export async function withWorkspace<T>(
  site: Site,
  base: string,
  tree: string,
  use: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const parent = join(site.places.dataRoot, 'reviews');
  await mkdir(parent, { recursive: true, mode: 0o700 });
  await removeAbandoned(parent);
  const folder = await realpath(await mkdtemp(join(parent, 'review-')));
  try {
    return await use(await fill(folder, site, base, tree));
  } finally {
    await removeFolder(folder);
  }
}

async function fill(
  folder: string,
  { repository, env: userEnv }: Site,
  base: string,
  tree: string,
): Promise<Workspace> {
  const env = {
    PATH: userEnv.PATH ?? '',
    HOME: folder,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
    GIT_LITERAL_PATHSPECS: '1',
  };
  const [before, after, store] = [join(folder, 'before'), join(folder, 'after'), join(folder, 'store')];
  const format = `--object-format=${tree.length === 64 ? 'sha256' : 'sha1'}`;
  const init = async (gitDir: string, ...args: string[]): Promise<void> => {
    await git({ cwd: folder, env }, ['init', '-q', '--template=', format, ...args]);
    await writeFile(join(gitDir, 'objects/info/alternates'), `${join(repository.commonDir, 'objects')}\n`);
  };
  await Promise.all([init(store, '--bare', store), init(join(before, '.git'), before), mkdir(after)]);

  const candidate = {
    cwd: after,
    env: { ...env, GIT_DIR: store, GIT_WORK_TREE: after, GIT_INDEX_FILE: join(folder, 'index') },
  };
  await git(candidate, ['read-tree', tree]);
  const shown = (await gitList(candidate, ['ls-files', '-z'])).filter((path) => !STEERS_A_CLI.test(path));
  // A link becomes a file that holds its target, so that it cannot lead the reviewer out of the project.
  await git(candidate, ['-c', 'core.symlinks=false', 'checkout-index', '-z', '--stdin'], { input: shown.join('\0') });
  await git({ cwd: before, env }, ['read-tree', '--reset', '-u', base]);
  await git({ cwd: before, env }, ['update-ref', 'HEAD', base]);
  const context = { cwd: store, env };
  return { before, after, rules: await readRules(context, base), git: context };
}

async function readRules(context: GitContext, base: string): Promise<string> {
  const blobs = await Promise.all(RULE_FILES.map((name) => tryGit(context, ['cat-file', 'blob', `${base}:${name}`])));
  return [...new Set(blobs.map(({ stdout }) => stdout.toString().trim()))].filter(Boolean).join('\n\n');
}

/** What a killed watcher left behind. */
async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const made = await stat(join(parent, name)).catch(() => undefined);
    if (made && Date.now() - made.mtimeMs > ABANDONED_AFTER_MS) await removeFolder(join(parent, name));
  }
}
