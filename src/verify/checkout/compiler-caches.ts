import { type GitContext, tryGit } from '../../system/git';

const HASH = '?'.repeat(16);

/**
 * The build output that a checkout keeps, as patterns for `git clean`. Cargo files a dependency's build under a hash of
 * its version and flags, and rustc checks its incremental cache by content. The project's own crates are judged by
 * file times, so their records go, with every finished program, and they are built again.
 */
export async function compilerCaches(context: GitContext, tree: string, files: string[]): Promise<string[]> {
  const roots = files.flatMap((file) => /^((?:[\w.-]+\/)*)Cargo\.toml$/.exec(file)?.[1] ?? []);
  if (roots.length === 0) return [];
  const { stdout } = await tryGit(context, ['grep', '-h', '-E', '^ *name *=', tree, '--', ':(glob)**/Cargo.toml']);
  const crates = new Set(stdout.toString().match(/(?<=["'])[\w-]+(?=["'])/g));
  return [
    ...roots.flatMap((root) =>
      ['deps', 'incremental', 'build', '.fingerprint'].map((folder) => `/${root}target/*/${folder}/*`),
    ),
    ...[...crates].flatMap((name) => ['build', '.fingerprint'].map((folder) => `!**/${folder}/${name}-${HASH}`)),
  ];
}
