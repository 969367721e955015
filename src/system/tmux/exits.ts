import { appendFileSync, watch } from 'node:fs';
import { isAlive } from '../processes';
import type { Pane } from './panes';
import { exitNoticeFile } from './server';

const BACKSTOP_MS = 2000;
const checks = new Set<() => void>();
let backstop: NodeJS.Timeout | undefined;

/**
 * Calls `onExit` once, when the pane's program has ended or its tmux server has died; `findPane` then tells which.
 * Returns a function that stops watching.
 */
export function watchPaneExit(socket: string, pane: Pane, onExit: () => void): () => void {
  const check = (): void => {
    if (!checks.has(check) || (!pane.dead && isAlive(pane.pid) && isAlive(pane.serverPid))) return;
    stop();
    onExit();
  };
  const stop = (): void => {
    notices.close();
    checks.delete(check);
    if (checks.size > 0) return;
    clearInterval(backstop);
    backstop = undefined;
  };
  appendFileSync(exitNoticeFile(socket), '');
  const notices = watch(exitNoticeFile(socket), { persistent: false }, check).on('error', check);
  checks.add(check);
  // A killed server, or a killed session, writes no notice.
  backstop ??= setInterval(() => {
    for (const each of checks) each();
  }, BACKSTOP_MS).unref();
  setImmediate(check);
  return stop;
}
