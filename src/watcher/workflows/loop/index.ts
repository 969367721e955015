import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import type { Workflow } from '../../kernel/workflow';
import { pairStarted } from '../../tasks/pair';
import { interruptSeats, resumeSeats } from '../../tasks/seats';
import { delegateTool } from './delegation';
import { writeLoopFiles } from './files';
import instructions from './instructions.md';
import { endIteration } from './iteration';
import { loopStep, loopSummary, turnsOfIteration } from './standing';
import { startLoop } from './start';
import type { Loop } from './state';
import { isLooping, loopState } from './state';
import { turnEffects } from './turn';

/** Two seats take turns in one worktree, passing a write lease, until the watcher finds that it is time to stop. */
export const loopWorkflow: Workflow = {
  state: loopState,
  async cancel(watcher, task) {
    if (!isLooping(task)) return false;
    watcher.store.record({ type: 'loop.stopped', task: task.id, reason: 'cancelled' });
    await interruptSeats(watcher, task);
    return true;
  },

  view(_, task) {
    if (!task.loop) return {};
    const { stopped } = task.loop;
    const reason = task.shortfall;
    const kind = stopped === 'unavailable' || stopped === 'cancelled' ? stopped : 'gave-up';
    return {
      manner: 'loop',
      step: loopStep(task),
      halt: reason ? { kind, reason } : undefined,
      ...(!stopped && { cancellable: true }),
    };
  },

  tools: [delegateTool],
  instructions: (watcher, seat) => (watcher.task(seat.task).loop ? instructions : undefined),

  *next(task) {
    const { loop } = task;
    if (!loop || task.life !== 'open') return;
    yield {
      key: `loop files ${loop.turns.length} ${loop.iterations.length} ${loop.stopped} ${task.commit}`,
      title: "Writing the loop's logs",
      quiet: true,
      exclusive: true,
      run: (watcher) => writeLoopFiles(watcher, task, loop).then(() => []),
    };
    if (loop.stopped || !task.setup.done || task.update) return;
    const number = loop.iterations.length + 1;
    const player = loop.settings.order[turnsOfIteration(loop, number).length];
    if (player) yield* turnEffects(task, loop, player);
    else
      yield {
        key: `iteration ${number}`,
        title: 'Judging the stop conditions',
        run: (watcher, signal) => endIteration(watcher, task, loop, signal),
      };
  },

  // Any command may write, so a seat without the lease may only read through its CLI's own tools.
  beforeTool(watcher, { seat }, { kind, label }) {
    if (!seat) return undefined;
    const task = watcher.task(seat.task);
    const current = task.loop?.current;
    const holder =
      current && !current.timedOut && task.rounds.length === current.roundsBefore
        ? (current.delegate ?? current.seat)
        : undefined;
    const writes = kind !== 'other' || label.includes('pair_edit');
    return isLooping(task) && writes && holder !== seat.id
      ? 'It is not your turn, so you may not run commands or edit. End your turn and wait.'
      : undefined;
  },

  handlers: {
    loop: startLoop,
    async loop_status(watcher, { task: id }) {
      const task = watcher.task(id);
      // The files are then as new as the answer.
      return watcher.exclusive(task, async () => loopSummary(task, loopOf(task)));
    },
    async loop_resume(watcher, { name, iterations }, caller) {
      const task = [...watcher.state.tasks.values()].findLast(
        ({ id, loop, life }) => loop && life === 'open' && [undefined, id, loop.settings.sessionName].includes(name),
      );
      if (!task)
        throw new PairWatchError(
          'input',
          `There is no loop${name ? ` "${name}"` : ''} to resume.`,
          'pair-watch status lists the tasks; a retired one needs pair-watch restore.',
        );
      await resumeSeats(watcher, task.seats, caller.env);
      const resumed: Event = { type: 'loop.resumed', task: task.id, iterations };
      if (!isLooping(task)) watcher.store.record(resumed);
      return pairStarted(task);
    },
  },
};

function loopOf({ id, loop }: Task): Loop {
  if (loop) return loop;
  throw new PairWatchError('input', `Task ${id} is not a loop.`);
}
