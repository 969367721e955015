import { mkdir, writeFile } from 'node:fs/promises';
import { basename, delimiter, join, resolve } from 'node:path';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { createIsolatedHome, type IsolatedHome } from '../../src/demo/isolation';
import { createRepository } from '../../src/demo/sample';
import { findProgram } from '../editors.mjs';

export interface StageHome extends IsolatedHome {
  repository: string;
  envFile: string;
}

/** A request may wait for as long as a person takes to answer it. */
const PATIENCE_MS = 6 * 3600_000;

/** A throwaway home with a repository, the `pair-watch` and `stage` commands, and a file that moves a shell into it. */
export async function createStageHome(modelUrl: string, source: string | undefined): Promise<StageHome> {
  const path = [resolve('node_modules/.bin'), process.env.PATH].join(delimiter);
  const home = await createIsolatedHome({ modelUrl, path, shell: findProgram('zsh') });
  const bin = join(home.root, 'bin');
  const repository = join(home.home, source ? basename(source, '.git') : 'cart');
  const envFile = join(home.root, 'env');
  const env = {
    ...home.env,
    PATH: [bin, path].join(delimiter),
    PAIR_WATCH_STAGE: home.root,
    API_TIMEOUT_MS: String(PATIENCE_MS),
  };
  try {
    await mkdir(bin);
    for (const [name, entry] of Object.entries({
      'pair-watch': 'dist/programs/cli.mjs',
      stage: 'scripts/stage/main.mjs',
    }))
      await writeFile(join(bin, name), `#!/bin/sh\nexec ${quote([process.execPath, resolve(entry)])} "$@"\n`, {
        mode: 0o755,
      });
    await writeFile(join(home.home, '.profile'), `export PATH=${quote([env.PATH])}\n`);
    await writeFile(envFile, envScript(env, repository));
    if (source) {
      await execa('git', ['clone', '-q', '--no-hardlinks', '--', source, repository], { env, extendEnv: false });
      // So that no push from the stage can reach the original.
      const remote = join(home.root, 'origin.git');
      await execa('git', ['clone', '-q', '--bare', repository, remote], { env, extendEnv: false });
      await execa('git', ['-C', repository, 'remote', 'set-url', 'origin', remote], { env, extendEnv: false });
    } else await createRepository(repository, env);
  } catch (error) {
    await home.remove();
    throw error;
  }
  return { ...home, env, repository, envFile };
}

function envScript(env: Record<string, string>, repository: string): string {
  return [
    '# Source this in sh, bash or zsh. It drops every other variable, so that no login of yours is in reach.',
    `eval "$(awk 'BEGIN { for (name in ENVIRON) if (name ~ /^[A-Za-z_][A-Za-z0-9_]+$/ && name != "TERM") print "unset " name }')" 2>/dev/null`,
    ...Object.entries(env).map(([name, value]) => `export ${name}=${quote([value])}`),
    `cd ${quote([repository])}\n`,
  ].join('\n');
}
