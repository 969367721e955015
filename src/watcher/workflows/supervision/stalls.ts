import { setTimeout as sleep } from 'node:timers/promises';
import type { Event } from '../../../core/events';
import { seatTitle } from '../../../core/progress';
import type { Seat, Task } from '../../../core/state';
import { fenced } from '../../../core/text';
import { captureScreen, findPane } from '../../../system/tmux';
import { restartOrWait } from '../../kernel/options';
import { message } from '../../kernel/sessions/message';
import { secretsOf, withoutSecrets } from '../../kernel/sessions/secrets';
import { tmuxSocketOf } from '../../kernel/sessions/terminal';
import type { Effect, Watcher } from '../../kernel/workflow';

const DEFAULT_STALL_SECONDS = 600;
/** A CLI may tell of an API retry only near the foot of its screen, where the words may wrap. */
const RETRYING = /\bretrying\b[^·]*·\s+attempt\s+\d+\/\d+/i;
const STATUS_LINES = 20;

/** A working seat that is silent too long is nudged once, then shown to the person. */
export function* stallEffects(task: Task, seat: Seat): Iterable<Effect> {
  if (!seat.stall?.afterNudge) {
    yield {
      key: `stall ${seat.id} ${seat.stall?.at}`,
      title: `Watching ${seat.id}`,
      quiet: true,
      run: (watcher, signal) => untilStalled(watcher, seat, signal),
    };
    return;
  }
  const stirred: Event = { type: 'seat.stirred', task: task.id, seat: seat.id };
  yield {
    key: `stalled ${seat.id} ${seat.stall.at}`,
    kind: 'stalled',
    seat: seat.id,
    question: `${seatTitle(seat)} has been silent for a long time, with no command running.`,
    detail: fenced(seat.stall.screen),
    options: restartOrWait(seat, [stirred]),
  };
}

async function untilStalled(watcher: Watcher, seat: Seat, signal: AbortSignal): Promise<Event[]> {
  const limitMs = (watcher.lastConfiguration.user.stallSeconds ?? DEFAULT_STALL_SECONDS) * 1000;
  const live = watcher.connections.live(seat);
  for (let waitMs = limitMs; waitMs > 0; ) {
    await sleep(waitMs, undefined, { signal });
    // A long command and an API retry are slow, not stalled.
    waitMs = live.tools.size > 0 || live.retrying ? limitMs : live.lastActiveAt + limitMs - Date.now();
  }
  const socket = tmuxSocketOf(watcher.places, seat);
  const pane = await findPane(socket, seat.id);
  const screen = pane ? (await captureScreen(socket, pane)).trim() : '';
  if (RETRYING.test(screen.split('\n').slice(-STATUS_LINES).join('\n'))) return untilStalled(watcher, seat, signal);
  const nudge = message(
    seat,
    'notice',
    'You have been silent for a long time. This notice is automatic, and approves nothing. Continue, or call `ask` if something blocks you.',
    false,
  );
  return [
    { type: 'seat.stalled', task: seat.task, seat: seat.id, screen: withoutSecrets(screen, secretsOf(watcher, seat)) },
    ...(seat.nudgedInTurn === seat.turnsEnded ? [] : [nudge]),
  ];
}
