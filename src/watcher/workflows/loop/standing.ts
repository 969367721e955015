import { cliTitles, parseCandidate } from '../../../core/candidate';
import { type LoopSummary, type StopCondition, stopConditions } from '../../../core/loop';
import { baseOf } from '../../../core/progress';
import type { Task } from '../../../core/state';
import type { Loop, LoopTurn } from './state';
import { isLooping } from './state';

export function turnsOfIteration({ turns }: Loop, iteration: number): LoopTurn[] {
  return turns.filter((turn) => turn.iteration === iteration);
}

/** What the turn under way is held against: the worktree as the turn before left it. */
export function turnBase(task: Task, { turns, resumedAfter }: Loop): string {
  const since = task.commit ? turns.filter(({ iteration }) => iteration > resumedAfter) : turns;
  return since.findLast(({ checkpoint }) => checkpoint)?.checkpoint ?? baseOf(task);
}

/** The newest run of the checks. A turn that changed nothing runs none, and leaves that result standing. */
export function checksStanding({ turns, iterations }: Loop): NonNullable<LoopTurn['checks']> {
  const last = turns.findLast(({ checks, changed }) => checks || changed);
  const passedSince = (last?.iteration ?? 0) <= iterations.length && iterations.at(-1)?.met.includes('tests-pass');
  return last?.checks ?? (passedSince ? 'pass' : 'did-not-run');
}

export function loopStep(task: Task): string | undefined {
  const { loop } = task;
  const holder = loop?.settings.order.find(({ seat }) => seat && seat === loop.current?.seat);
  return (
    holder &&
    loop &&
    `Iteration ${loop.iterations.length + 1} of ${loop.settings.maxIterations}: ${cliTitles[holder.cli]}'s turn`
  );
}

export function loopSummary(task: Task, loop: Loop): LoopSummary {
  const { order, until, maxIterations, sessionName, logDir, validation } = loop.settings;
  const met = loop.iterations.at(-1)?.met ?? [];
  const flags = (set: StopCondition[]): Record<StopCondition, boolean> =>
    Object.fromEntries(stopConditions.map((condition) => [condition, set.includes(condition)])) as Record<
      StopCondition,
      boolean
    >;
  const agents = order.map(({ cli, candidate, seat: id }) => {
    const seat = task.seats.find((each) => each.id === id);
    const { model = null, effort = null } = parseCandidate(candidate);
    const resolved = { model: seat?.session?.model ?? null, effort: seat?.session?.effort ?? null };
    return [cli, { available: seat !== undefined && !seat.exit, configured: { model, effort }, resolved }];
  });
  return {
    task: task.id,
    session: sessionName,
    running: isLooping(task),
    stopReason: loop.stopped,
    iterations: loop.iterations.length,
    maxIterations,
    logDir,
    agents: Object.fromEntries(agents),
    validation: {
      ...validation,
      commands: task.contract.checks.map(({ command }) => command),
      status: checksStanding(loop),
    },
    stopConditions: {
      configured: flags(until),
      current: flags(met),
      summary:
        until.map((condition) => `${condition}: ${met.includes(condition) ? 'met' : 'not met'}`).join('; ') ||
        'none is set',
    },
    commit: task.commit,
  };
}
