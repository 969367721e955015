import type { EventOf } from '../../../core/events';
import { seatTitle } from '../../../core/progress';
import type { Message, Seat, Task } from '../../../core/state';
import type { Sent } from '../../../protocol/operations';
import { chatSays, message, personSays } from '../../kernel/sessions/message';
import type { Job, Watcher, Workflow } from '../../kernel/workflow';
import { briefFor, firstPromptOf } from '../../tasks/brief';
import { takeEdits } from '../../tasks/contract-edits';
import { assertWorktree } from '../../tasks/git/worktree';
import { mayBeTold } from '../../tasks/trust';
import { commitConvention } from './commit-convention';

const CONFIRM_TIMEOUT_MS = 10_000;
const FROM_SOMEONE: Message['kind'][] = ['person', 'answer'];

/** Gets each message to its seat once, in order, by the CLI's own channel. */
export const messagesWorkflow: Workflow = {
  instructions: commitConvention,

  *next(task, _, configuration) {
    if (task.life !== 'open' || !mayBeTold(task, configuration)) return;
    for (const seat of task.seats) {
      if (seat.process === 'restarting') continue;
      // A loop briefs each seat on its first turn, and in a duet the person does.
      if (!seat.briefed && !task.unattended && !task.pacedBy) yield { record: [brief(task, seat)] };
      if (seat.ready && seat.cutShort && seat.awaitedReport && seat.outbox.length === 0) {
        yield {
          record: [
            message(
              seat,
              'notice',
              'Your CLI was restarted, and the worktree is as you left it. Continue the task. This approves nothing.',
            ),
          ],
        };
      }
      if (seat.ready) for (const each of dueMessages(seat)) yield deliveryJob(task, seat, each);
    }
  },

  handlers: {
    send(watcher, { seat: id, text }, { role, name }) {
      const seat = watcher.seat(id);
      const task = watcher.task(seat.task);
      if (task.life !== 'new') takeEdits(watcher, watcher.openTask(task.id));
      assertWorktree(task);
      const events = role === 'user' ? personSays(task, seat, text, name) : chatSays(task, seat, text);
      watcher.store.record(...events);
      return confirmation(watcher, task, seat, events[0].id);
    },
  },
};

function brief(task: Task, seat: Seat): EventOf<'message.queued'> {
  const goal = firstPromptOf(task, seat);
  const queued = message(seat, 'brief', briefFor(task, goal !== undefined));
  return goal ? { ...queued, text: `${goal}\n\n${queued.text}` } : queued;
}

/** A held seat gets only what someone says to it, and the brief that must come before that. */
function dueMessages({ held, outbox }: Seat): Message[] {
  if (!held) return outbox;
  const said = outbox.filter(({ kind }) => FROM_SOMEONE.includes(kind));
  return said.length > 0 ? [...outbox.filter(({ kind }) => kind === 'brief'), ...said] : [];
}

/** It runs again after a restart or a resume; the adapter then finds the message in the CLI's record and sends nothing. */
function deliveryJob(task: Task, seat: Seat, { id, text, kind }: Message): Job {
  const attachments = kind === 'brief' ? task.attachments : undefined;
  const sent = { id, text, attachments, fromPerson: FROM_SOMEONE.includes(kind) };
  return {
    key: `deliver ${id} ${seat.generation}`,
    title: `Sending a message to ${seatTitle(seat)}`,
    quiet: true,
    async run({ connections }, signal) {
      assertWorktree(task);
      await connections.live(seat).inOrder(async () => (await connections.handle(seat, signal)).deliver(sent));
      return [{ type: 'message.handed', task: seat.task, seat: seat.id, id }];
    },
  };
}

/** A busy seat takes a message later, so that is `queued`. An idle one that stays silent is `unconfirmed`. */
async function confirmation(watcher: Watcher, task: Task, seat: Seat, id: string): Promise<Sent> {
  const wasBusy = seat.turn !== undefined;
  const state = (): Sent['state'] | undefined => {
    const pending = seat.outbox.find((each) => each.id === id);
    if (!pending) return 'delivered';
    if (!seat.ready || !mayBeTold(task, watcher.lastConfiguration)) return 'queued';
    const blocked = wasBusy || [...seat.prompts.values()].some(({ kind }) => kind !== 'ask');
    return blocked && pending.handedAt ? 'queued' : undefined;
  };
  return {
    message: id,
    state: await watcher.store
      .until(state, AbortSignal.timeout(CONFIRM_TIMEOUT_MS))
      .catch(() => 'unconfirmed' as const),
  };
}
