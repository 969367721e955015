import type { Event, Facts } from '../../core/events';
import { isFinished } from '../../core/progress';
import type { Seat, Task } from '../../core/state';
import { fenced } from '../../core/text';
import { listeningPorts } from '../../verify/loopback';
import { describeGrant, saveGrant } from '../grants';
import { message } from '../messages/message';
import type { Ask, Workflow } from '../workflow';
import { seatRefusal } from './refusal';

/** For each seat, the ports that listened when its latest command began. */
const listenedBefore = new WeakMap<Seat, Set<number>>();

/** Offers the grant that a seat's command lacked: once for a task, and only while its work is unfinished. */
export const seatGrantsWorkflow: Workflow = {
  onSeatEvent(watcher, seat, event) {
    if (!seat.confined || !('call' in event) || event.call.kind !== 'shell') return;
    if (event.type === 'tool-started') return void listenedBefore.set(seat, listeningPorts());
    const task = watcher.task(seat.task);
    const refusal = seatRefusal(watcher, task, event, listenedBefore.get(seat) ?? new Set());
    if (!refusal || task.wantedGrants.some(({ grant }) => describeGrant(grant) === describeGrant(refusal.grant)))
      return;
    watcher.store.record({ type: 'grant.wanted', task: task.id, seat: seat.id, command: event.call.label, ...refusal });
  },

  *next(task) {
    if (task.life !== 'open' || isFinished(task)) return;
    for (const wanted of task.wantedGrants) {
      const seat = task.seats.find(({ id }) => id === wanted.seat);
      if (seat) yield grantAsk(task, seat, wanted);
    }
  },
};

function grantAsk(task: Task, seat: Seat, { grant, command, message: cause }: Facts<'grant.wanted'>): Ask {
  const allow = describeGrant(grant);
  return {
    key: `seat grant ${allow}`,
    kind: 'grant',
    seat: seat.id,
    question: `The sandbox stopped a command of seat ${seat.id}. What you allow is remembered for this repository.`,
    detail: `${fenced(`${command}\n\n${cause}`)}\n\nAllowing it restarts the seat's CLI, which keeps its conversation.`,
    options: [allow, 'Keep it blocked'],
    freeText: false,
    answered(answer, _, watcher): Event[] {
      if (answer !== allow) return [];
      saveGrant(watcher, grant);
      if (seat.process !== 'running') return [];
      const restarted: Event = { type: 'seat.restarted', task: task.id, seat: seat.id };
      const shell = grant.kind === 'port' ? ' If your shell is not bash, run it through `bash -c`.' : '';
      const text = `The person chose "${allow}", and your CLI was restarted to apply it. Try the command again, and continue.${shell}`;
      // A seat that has reported must change nothing more.
      const hasReported = !seat.owes && task.rounds.some(({ closed }) => !closed);
      return hasReported ? [restarted] : [restarted, message(seat, 'notice', text)];
    },
  };
}
