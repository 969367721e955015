import { appendFileSync, watch } from 'node:fs';
import { isAlive } from '../processes';
import type { Pane } from './panes';
import { exitNoticeFile } from './server';

const BACKSTOP_MS = 2000;

/**
 * Calls `onExit` once, when the pane's program has ended or its tmux server has died; `findPane` then tells which.
 * Returns a function that stops watching.
 */
export function watchPaneExit(socket: string, pane: Pane, onExit: () => void): () => void {
  const check = (): void => {
    if (!pane.dead && isAlive(pane.pid) && isAlive(pane.serverPid)) return;
    stop();
    onExit();
  };
  const stop = (): void => {
    notices.close();
    clearInterval(backstop);
    clearImmediate(first);
  };
  appendFileSync(exitNoticeFile(socket), '');
  const notices = watch(exitNoticeFile(socket), { persistent: false }, check).on('error', check);
  // A killed server, or a killed session, writes no notice.
  const backstop = setInterval(check, BACKSTOP_MS).unref();
  const first = setImmediate(check);
  return stop;
}
