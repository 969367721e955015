import { statSync } from 'node:fs';
import { uptime } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { readIfPresent } from '../../system/configuration';
import { logError } from '../../system/log';
import { hasFollowers, isAlive } from '../../system/processes';

const GRACE_MS = 2000;
const STEP_MS = 20;

/**
 * A killed watcher's git commands and reviewers run on in its session, and would race the jobs that we are about to
 * run again. Seats have sessions of their own. Each job can take up from wherever its command was ended.
 */
export async function endLeftovers(pidFile: string): Promise<void> {
  const pid = Number(readIfPresent(pidFile));
  const sinceBoot = pid > 1 && statSync(pidFile).mtimeMs > Date.now() - uptime() * 1000;
  // While a session has members, its number is given to no new process. So a live one with that number is a stranger.
  if (!sinceBoot || isAlive(pid) || (await endsInTime(pid))) return;
  try {
    // Only the group: a tmux server that is just starting may be among the descendants.
    process.kill(-pid, 'SIGTERM');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') logError(error);
    return;
  }
  // Git removes its locks as it ends.
  await endsInTime(pid);
}

async function endsInTime(session: number): Promise<boolean> {
  for (const until = Date.now() + GRACE_MS; await hasFollowers(session); await sleep(STEP_MS)) {
    if (Date.now() >= until) return false;
  }
  return true;
}
