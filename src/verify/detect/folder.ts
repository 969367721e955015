import { posix } from 'node:path';
import { quote } from 'shell-quote';
import { normalizeText } from '../../core/text';
import { type GitContext, git, gitList, tryGit } from '../../system/git';

/** A folder of a git tree. Names are relative to it. */
export interface Folder {
  /** Empty for the root, else with a final slash. */
  path: string;
  files: Set<string>;
  parent?: Folder;
  git: GitContext;
  tree: string;
}

/** One way to run a project's tests. Both commands start at the repository's root. */
export interface TestCommand {
  command: string;
  setup?: string;
}

/** What one language's conventions say about a folder. */
export interface Findings {
  /** Matches the programs of this language, to tell which project a command in CI is meant for. */
  programs: RegExp;
  /** The project's own way comes first. */
  tests: TestCommand[];
  /** Tried after the commands that CI and the agents' instructions name. */
  fallbacks?: TestCommand[];
  /** Commands that run only some of the project's tests, and so are no check, whoever names them. */
  parts?: string[];
  setup?: string;
  run?: string;
  /** Its tests include those of the same language's projects below it. */
  includesSubfolders?: boolean;
}

export async function readTree(context: GitContext, treeish: string): Promise<Folder> {
  const tree = await git(context, ['rev-parse', '--verify', '--end-of-options', `${treeish}^{tree}`]);
  const files = await gitList(context, ['ls-tree', '-r', '-z', '--name-only', '--full-tree', tree]);
  return { path: '', files: new Set(files), git: context, tree };
}

const children = new WeakMap<Folder, Map<string, Folder>>();

export function subfolders(folder: Folder): Map<string, Folder> {
  const known = children.get(folder);
  if (known) return known;
  const found = new Map<string, Folder>();
  for (const file of folder.files) {
    const slash = file.indexOf('/');
    if (slash === -1) continue;
    const name = file.slice(0, slash);
    const child = found.get(name) ?? { ...folder, parent: folder, path: `${folder.path}${name}/`, files: new Set() };
    found.set(name, child);
    child.files.add(file.slice(slash + 1));
  }
  children.set(folder, found);
  return found;
}

/** The folder itself, then each one above it. */
export function upwards(folder: Folder): Folder[] {
  return [folder, ...(folder.parent ? upwards(folder.parent) : [])];
}

/** Empty when the file is absent. */
export async function readText({ git: context, tree, path, files }: Folder, name: string): Promise<string> {
  if (!files.has(name)) return '';
  const { stdout } = await tryGit(context, ['cat-file', 'blob', `${tree}:${path}${name}`]);
  return normalizeText(stdout.toString());
}

/** Whether a line of some file that fits a glob matches this extended regular expression. */
export async function anyLineMatches(folder: Folder, pattern: string, globs: string[]): Promise<boolean> {
  const path = folder.path.replace(/[*?[\\]/g, '\\$&');
  const paths = globs.map((glob) => `:(top,glob)${path}${glob}`);
  return (await tryGit(folder.git, ['grep', '-qiE', pattern, folder.tree, '--', ...paths])).exitCode === 0;
}

export function present({ files }: Folder, names: string[]): string[] {
  return names.filter((name) => files.has(name));
}

export function hasFile({ files }: Folder, pattern: RegExp): boolean {
  return [...files].some((file) => pattern.test(file));
}

/** A command for this folder that starts at the root. */
export function within({ path }: Pick<Folder, 'path'>, command: string): string {
  if (!path) return command;
  return `cd ${quote([posix.normalize(path).slice(0, -1).replace(/^-/, './-')])} && ${command}`;
}

/** The same, for a command that another may follow. */
export function stepIn(folder: Pick<Folder, 'path'>, command: string): string {
  return folder.path ? `(${within(folder, command)})` : command;
}

/** Findings whose test commands all share one set-up. The commands are given as they are typed in the folder. */
export function findings(
  folder: Folder,
  programs: RegExp,
  { tests, setup, run }: { tests: (string | undefined)[]; setup?: string; run?: string },
): Findings {
  const step = setup && stepIn(folder, setup);
  return {
    programs,
    tests: tests.flatMap((test) => (test ? { command: within(folder, test), setup: step } : [])),
    setup: step,
    run: run && within(folder, run),
  };
}

/** A command that keeps an installed folder out of the diff, with no change to the project's own ignore rules. */
export function selfIgnore(folder: string): string {
  return `echo '*' > ${folder}/.gitignore`;
}

/** The command that hides this output folder, unless the project ignores it already. */
export async function hideOutput(folder: Folder, name: string): Promise<string | undefined> {
  const rules = await Promise.all(upwards(folder).map((each) => readText(each, '.gitignore')));
  const isIgnored = rules.some((text, level) =>
    new RegExp(`^(\\*\\*/|${level === 0 ? '/?' : ''})${name}\\*?(/\\**)?\\s*$`, 'm').test(text),
  );
  return isIgnored ? undefined : `mkdir -p ${name} && ${selfIgnore(name)}`;
}

export function chain(...commands: (string | undefined)[]): string | undefined {
  return [...new Set(commands.filter(Boolean))].join(' && ') || undefined;
}
