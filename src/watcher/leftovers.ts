import { statSync } from 'node:fs';
import { uptime } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { readIfPresent } from '../system/configuration';
import { isAlive } from '../system/processes';

const GRACE_MS = 2000;
const STEP_MS = 20;

/**
 * A killed watcher's git commands and reviewers run on in its process group, and would race the jobs that we are about
 * to run again. Seats have groups of their own. Git is let finish, as a signal could leave a checkout half updated.
 */
export async function endLeftovers(pidFile: string): Promise<void> {
  const pid = Number(readIfPresent(pidFile));
  const sinceBoot = pid > 1 && statSync(pidFile).mtimeMs > Date.now() - uptime() * 1000;
  // While a group has members, its number is given to no new process. So a live one with that number is a stranger.
  if (!sinceBoot || isAlive(pid)) return;
  for (let waited = 0; waited < GRACE_MS && signalGroup(pid, 0); waited += STEP_MS) await sleep(STEP_MS);
  signalGroup(pid, 'SIGTERM');
}

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
