import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { readTranscript } from '../../../agents/transcript';
import type { Event, Facts } from '../../../core/events';
import { isFinished, seatTitle } from '../../../core/progress';
import type { Seat, State, Task } from '../../../core/state';
import { fenced } from '../../../core/text';
import { listeningPorts } from '../../../verify/loopback';
import { message } from '../../kernel/sessions/message';
import type { Ask, Watcher, Workflow } from '../../kernel/workflow';
import { describeGrant, grantOption } from '../../tasks/grants';
import { type SeatCommand, seatRefusal } from './refusal';

/** For each seat, the ports that listened when its latest command began. */
const portsBefore = (): Map<Seat, Promise<Set<number>>> => new Map();
const turnBegan = (): Map<Seat, number> => new Map();

/** Offers the grant that a seat's command lacked: once for a task, and only while its work is unfinished. */
export const seatGrantsWorkflow: Workflow = {
  onEvent(watcher, { seat }, event) {
    if (!seat?.confined) return;
    const look = (key: string, run: () => Promise<void>): void =>
      void watcher.runner.request(
        { key: `grant ${key}`, title: 'Looking for a missing grant', run },
        watcher.task(seat.task),
      );
    if (event.type === 'turn-started') watcher.memory(turnBegan).set(seat, Date.now());
    if (event.type === 'turn-ended') look(seat.id, () => readTurn(watcher, seat));
    if (!('call' in event) || event.type === 'tool-refused' || event.call.kind !== 'shell') return;
    if (event.type === 'tool-started') return void watcher.memory(portsBefore).set(seat, listeningPorts());
    const { call, failed, outputTail: output } = event;
    const ran = { command: call.label, failed, output, listenedBefore: watcher.memory(portsBefore).get(seat) };
    look(call.id, () => consider(watcher, seat, ran));
  },

  *next(task, state) {
    if (task.life !== 'open' || isFinished(task)) return;
    for (const [key, wanted] of standingWants(state, task)) {
      const seat = task.seats.find(({ id }) => id === wanted.seat);
      if (seat) yield grantAsk(task, seat, key, wanted);
    }
  },
};

/** A CLI may tell of a command that its sandbox stopped at once only in its transcript. */
async function readTurn(watcher: Watcher, seat: Seat): Promise<void> {
  const since = watcher.memory(turnBegan).get(seat);
  if (!since || !seat.session || !existsSync(seat.session.transcript)) return;
  const { commands } = await readTranscript(seat.session.transcript, watcher.latestEnv);
  for (const { command, outcome, outputTail: output = '', time = 0 } of commands) {
    if (time >= since) await consider(watcher, seat, { command, failed: outcome !== 'ok', output });
  }
}

async function consider(watcher: Watcher, seat: Seat, ran: SeatCommand): Promise<void> {
  const task = watcher.task(seat.task);
  const refusal = await seatRefusal(watcher, task, ran);
  if (!refusal || isFinished(task)) return;
  if (standingWants(watcher.state, task).some(([, { grant }]) => isDeepStrictEqual(grant, refusal.grant))) return;
  watcher.store.record({ type: 'grant.wanted', task: task.id, seat: seat.id, command: ran.command, ...refusal });
}

/** What seats wanted, by the key of its decision. An offer that lapsed when the work was finished does not come back. */
function standingWants({ decisions }: State, task: Task): [string, Facts<'grant.wanted'>][] {
  const hasLapsed = (key: string): boolean =>
    [...decisions.values()].some(
      (each) => each.task === task.id && each.key === key && each.closed && !each.closed.answer,
    );
  return task.wantedGrants.flatMap((wanted, index) => {
    const key = `seat grant ${index}`;
    return wanted.seat && !hasLapsed(key) ? [[key, wanted]] : [];
  });
}

function grantAsk(task: Task, seat: Seat, key: string, { grant, command, message: cause }: Facts<'grant.wanted'>): Ask {
  const allow = describeGrant(grant);
  return {
    key,
    kind: 'grant',
    seat: seat.id,
    question: `The sandbox stopped a command of ${seatTitle(seat)}. What you allow is remembered for this repository.`,
    detail: `${fenced(`${command}\n\n${cause}`)}\n\nAllowing it restarts the seat's CLI, which keeps its conversation.`,
    options: [
      grantOption(grant, (): Event[] => {
        if (seat.process !== 'running') return [];
        const restarted: Event = { type: 'seat.restarted', task: task.id, seat: seat.id };
        const text = `The person chose "${allow}", and your CLI was restarted to apply it. Try the command again, and continue.`;
        // A seat that has reported must change nothing more.
        const hasReported = !seat.awaitedReport && task.rounds.some(({ closed }) => !closed);
        if (hasReported) return [restarted];
        // A question that it asked meanwhile is most likely about this, and the person should not answer twice.
        const moot = [...seat.prompts.values()].filter(({ kind }) => kind === 'ask');
        const closed = moot.map(({ id }): Event => ({ type: 'prompt.closed', task: task.id, seat: seat.id, id }));
        const askAgain = moot.length > 0 ? ' If this does not settle your question, ask it again.' : '';
        return [restarted, ...closed, message(seat, 'notice', text + askAgain)];
      }),
      { id: 'refuse', label: 'Keep it blocked', says: 'no', chosen: () => [] },
    ],
  };
}
