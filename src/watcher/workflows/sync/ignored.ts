import picomatch from 'picomatch';
import { agentFiles } from '../../../core/agent-files';
import { GOAL_FILE } from '../../../core/drift/goal-file';
import { type GitContext, tryGit } from '../../../system/git';

/** Editors' swap, lock and backup files, and folders that are nobody's handwork. */
const ALWAYS = [
  ...['.git', 'node_modules', '__pycache__', '.venv', 'venv', '*.pyc', '*.pyo', '.DS_Store', '.env', '.env.local'],
  ...['.*.sw?', '*.swp', '*.swo', '*~', '4913', '.#*', '#*#', '*___jb_{tmp,old}___', '*.vsctmp', '*.kate-swp'],
  // The watcher and the CLIs write these themselves.
  ...[GOAL_FILE, '_ai/tasks', ...agentFiles.written],
];

/** What edit sync never looks at: what git ignores, editors' files, and the `ignore` setting. */
export class Ignored {
  private readonly byPattern: (path: string) => boolean;
  private readonly byGit = new Set<string>();

  constructor(
    private readonly git: GitContext,
    patterns: string[],
  ) {
    const globs = [...ALWAYS, ...patterns].flatMap((pattern) => {
      const name = pattern.trim().replace(/\/$/, '');
      const glob = name.includes('/') ? name.replace(/^\.?\//, '') : `**/${name}`;
      return name && !name.startsWith('!') ? [glob, `${glob}/**`] : [];
    });
    this.byPattern = picomatch(globs, { dot: true });
  }

  /** Without asking git, so it may miss. */
  has(path: string): boolean {
    return this.byGit.has(path) || this.byPattern(path);
  }

  /** For when a .gitignore has changed. */
  forget(): void {
    this.byGit.clear();
  }

  /** A tracked file that matches .gitignore counts as ignored too. */
  async without(paths: string[]): Promise<string[]> {
    const open = paths.filter((path) => !this.has(path));
    if (open.length === 0) return [];
    // The ./ keeps a name that starts with a colon from being read as pathspec magic.
    const input = open.map((path) => `./${path}\0`).join('');
    const { exitCode, stdout } = await tryGit(this.git, ['check-ignore', '--no-index', '-z', '--stdin'], { input });
    if (exitCode > 1) {
      // Git refuses the whole list for one path that lies beyond a link.
      if (open.length === 1) return [];
      const half = Math.ceil(open.length / 2);
      return [...(await this.without(open.slice(0, half))), ...(await this.without(open.slice(half)))];
    }
    for (const path of stdout.toString().split('\0')) this.byGit.add(path.slice(2));
    return open.filter((path) => !this.byGit.has(path));
  }
}
