import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { type ErrorData, PairWatchError } from '../core/errors';
import type { Environment } from '../system/environment';
import type { Repository } from '../system/git';
import type { Places } from '../system/places';
import { installPrograms } from '../system/programs';
import { watcherFiles } from './wire';

// A watcher is idle nearly all day, and should not hold on to what one burst of work needed.
const SMALL_HEAP = '--optimize-for-size';
/** For glibc. This is its default, which it otherwise raises with each large block that is freed. */
const RETURN_FREED_MEMORY = { MALLOC_TRIM_THRESHOLD_: String(128 * 1024) };

/** Resolves once a watcher listens: this one, or one that another client started first. */
export async function startWatcher(
  repository: Repository,
  places: Places,
  programs: string,
  env: Environment,
): Promise<void> {
  const copy = await installPrograms(programs, places);
  mkdirSync(places.state, { recursive: true, mode: 0o700 });
  const logFile = watcherFiles(places).log;
  const log = openSync(logFile, 'a', 0o600);
  const watcher = execa(
    process.execPath,
    [SMALL_HEAP, join(copy, 'watcher.mjs'), repository.root, repository.commonDir],
    {
      cwd: '/',
      env: { ...RETURN_FREED_MEMORY, ...env, ELECTRON_RUN_AS_NODE: '1' },
      extendEnv: false,
      // execa's types list only small descriptor numbers.
      stdio: ['ignore', 'ignore', log as 9],
      ipc: true,
      detached: true,
      cleanup: false,
      reject: false,
    },
  );
  closeSync(log);
  const outcome = (await watcher.getOneMessage().catch(() => {
    throw new PairWatchError('failed', 'The watcher ended while it was starting.', `See ${logFile}.`);
  })) as { error?: ErrorData };
  if (watcher.connected) watcher.disconnect();
  watcher.unref();
  if (outcome.error) throw PairWatchError.from(outcome.error);
}
