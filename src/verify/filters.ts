import { statSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { quote } from 'shell-quote';
import type { RepoContext } from './repo-context';

/** These run nothing from the folder, and find their files by it. */
const SELF_CONTAINED = /^"?(\S*\/)?git[- ](lfs|annex)\b/;
const known = new Map<string, { version: string; settings: [string, string][] }>();

/**
 * Git starts a filter in the folder that it works on, so `./clean.sh` or `npx …` would run a seat's copy with the
 * user's rights. These settings start each filter in the main checkout instead.
 */
export function anchoredFilters({ repository: { root, commonDir }, env }: RepoContext): [string, string][] {
  const home = env.HOME ?? '';
  const files = [
    join(commonDir, 'config'),
    env.GIT_CONFIG_GLOBAL ?? join(home, '.gitconfig'),
    join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'git', 'config'),
  ];
  const version = files.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs).join();
  const earlier = known.get(commonDir);
  if (earlier?.version === version) return earlier.settings;

  const query = ['-C', root, 'config', '-z', '--get-regexp', '^filter\\..*\\.(clean|smudge|process)$'];
  const { stdout = '' } = execaSync('git', query, { env, extendEnv: false, reject: false });
  const commands = new Map([...stdout.matchAll(/([^\0\n]+)\n([^\0]*)\0/g)].map(([, key = '', run = '']) => [key, run]));
  const enter = `cd ${quote([root]).replaceAll('%', '%%')} || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE`;
  const settings = [...commands]
    .filter(([, command]) => command && !SELF_CONTAINED.test(command))
    .map(([key, command]): [string, string] => [key, `${enter}; ${command}`]);
  known.set(commonDir, { version, settings });
  return settings;
}
