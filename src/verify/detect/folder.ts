import { basename } from 'node:path';
import { type GitContext, git, gitList, tryGit } from '../../system/git';

/** A folder of a git tree. Names are relative to it. */
export interface Folder {
  /** Empty for the root, else with a final slash. */
  path: string;
  files: Set<string>;
  git: GitContext;
  tree: string;
}

/** What one language's conventions say about a folder. */
export interface Findings {
  test?: string;
  setup?: string;
  run?: string;
  /** The folder's own manifest comes first. */
  manifests: string[];
  /** Its set-up installs the packages below it too. */
  workspace?: boolean;
}

const NOT_A_PROJECT = /^(docs?|examples?|samples?|tests?|fixtures?|vendor|third[_-]party|node_modules|templates?)$/;

export async function readTree(context: GitContext, treeish: string): Promise<Folder> {
  const tree = await git(context, ['rev-parse', '--verify', '--end-of-options', `${treeish}^{tree}`]);
  const files = await gitList(context, ['ls-tree', '-r', '-z', '--name-only', '--full-tree', tree]);
  return { path: '', files: new Set(files), git: context, tree };
}

/** Only folders with plain names, since the name goes into a shell command. */
export function subfolders(root: Folder): Folder[] {
  const folders = new Map<string, Folder>();
  for (const file of root.files) {
    const [, name, rest] = /^(\w[\w.-]*)\/(.+)/.exec(file) ?? [];
    if (!name || !rest || NOT_A_PROJECT.test(name)) continue;
    const folder = folders.get(name) ?? { ...root, path: `${name}/`, files: new Set<string>() };
    folders.set(name, folder);
    folder.files.add(rest);
  }
  return [...folders.values()];
}

/** Empty when the file is absent. */
export async function readText({ git: context, tree, path, files }: Folder, name: string): Promise<string> {
  if (!files.has(name)) return '';
  const { stdout } = await tryGit(context, ['cat-file', 'blob', `${tree}:${path}${name}`]);
  return new TextDecoder().decode(stdout);
}

export function present({ files }: Folder, names: string[]): string[] {
  return names.filter((name) => files.has(name));
}

/** Files with this name, at any depth. */
export function everyNamed({ files }: Folder, name: string): string[] {
  return [...files].filter((file) => file.endsWith(name) && basename(file) === name);
}

/** A command that keeps an installed folder out of the diff, with no change to the project's own ignore rules. */
export function selfIgnore(folder: string): string {
  return `echo '*' > ${folder}/.gitignore`;
}
