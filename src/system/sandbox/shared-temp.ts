import { realpathSync } from 'node:fs';
import { execaSync } from 'execa';
import type { Environment } from '../environment';

/** The temp folders that programs use whatever TMPDIR says. Apple's mktemp, git, make and cc ask the system for theirs. */
export function sharedTempFolders(env: Environment): string[] {
  const names = process.platform === 'darwin' ? ['DARWIN_USER_TEMP_DIR', 'DARWIN_USER_CACHE_DIR'] : [];
  const own = names.map((name) => execaSync('getconf', [name], { env, reject: false }).stdout);
  return ['/tmp', ...own.filter(Boolean)].map((folder) => realpathSync(folder));
}
