import { describeError, type ErrorData } from '../../../core/errors';
import type { Event } from '../../../core/events';
import { seatTitle } from '../../../core/progress';
import type { Seat, Task } from '../../../core/state';
import { fenced } from '../../../core/text';
import { logError } from '../../../system/log';
import { retireTask } from '../../kernel/options';
import { overviewOf } from '../../kernel/overview';
import type { Ask, Option, Workflow } from '../../kernel/workflow';
import { resumeSeats } from '../../tasks/seats';
import { holdSeat, stopSeat } from './process';

/** Keeps each seat's CLI running while its task is open, and ends it when the task is not. */
export const seatsWorkflow: Workflow = {
  start(watcher) {
    // Broken settings stop new work with a clear error; seats that already run must still be joined.
    try {
      watcher.configuration();
    } catch (error) {
      logError(error);
    }
  },

  *next(task) {
    const ending = task.life === 'retiring' || task.life === 'failing';
    if (task.life !== 'open' && !ending) return;
    for (const seat of task.seats) {
      const of = { task: task.id, seat: seat.id };
      if (seat.process === 'gone') {
        if (
          seat.exit &&
          !ending &&
          task.pacedBy !== 'workflow' &&
          (seat.awaitedReport || seat.outbox.length > 0 || task.rounds.length === 0)
        )
          yield exitedAsk(task, seat, seat.exit);
        continue;
      }
      if (ending && !task.gitDir) {
        yield { record: [{ type: 'seat.stopped', ...of }] };
        continue;
      }
      const key = `seat ${seat.id} ${seat.generation}`;
      yield {
        key,
        title: `Running ${seat.id}`,
        quiet: true,
        run: (watcher, signal) => holdSeat(watcher, task, seat, signal),
        failed: (error) => launchFailed(task, seat, error),
      };
      if (ending || seat.process === 'restarting') {
        yield {
          key: `stop ${key}`,
          title: `Stopping ${seat.id}`,
          run: (watcher, signal) => stopSeat(watcher, task, seat, signal),
        };
      }
    }
  },

  handlers: {
    status: overviewOf,
    async interrupt(watcher, { seat: id }) {
      const seat = watcher.seat(id);
      if (seat.turn) await (await watcher.connections.handle(seat)).interrupt();
      return null;
    },
    hold(watcher, { seat: id, held }) {
      const seat = watcher.seat(id);
      watcher.store.record({ type: 'seat.held', task: watcher.openTask(seat.task).id, seat: seat.id, held });
      return null;
    },
    async resume(watcher, { seat: id }, { env }) {
      const open = [...watcher.state.tasks.values()].filter(({ life }) => life === 'open');
      const seats =
        id === undefined
          ? open.flatMap(({ seats }) => seats)
          : (watcher.state.tasks.get(id)?.seats ?? [watcher.seat(id)]);
      return { resumed: (await resumeSeats(watcher, seats, env)).map((seat) => seat.id) };
    },
  },
};

function launchFailed(task: Task, seat: Seat, error: ErrorData): Event[] {
  const of = { task: task.id, seat: seat.id };
  const exited: Event = { type: 'seat.exited', ...of, reason: describeError(error), screen: '' };
  const untouched =
    task.life === 'open' &&
    task.retirements === 0 &&
    !task.setup.done &&
    seat.generation === 0 &&
    seat.process === 'wanted';
  return untouched ? [exited, { type: 'task.launch-failed', task: task.id, error }] : [exited];
}

function exitedAsk(task: Task, seat: Seat, { reason, screen }: NonNullable<Seat['exit']>): Ask {
  const resume = (id: string, label: string, afresh: boolean): Option => ({
    id,
    label,
    relayable: true,
    chosen({ watcher }) {
      watcher.live(task).env = watcher.latestEnv;
      return [{ type: 'seat.resumed', task: task.id, seat: seat.id, afresh }];
    },
  });
  return {
    key: `exited ${seat.id} ${seat.generation}`,
    kind: 'exited',
    seat: seat.id,
    question: `${seatTitle(seat)} has exited. ${reason}`,
    detail: screen.trim() ? fenced(screen.trim()) : undefined,
    options: [resume('resume', 'Resume', false), resume('afresh', 'Start a new conversation', true), retireTask(task)],
  };
}
