import type { Facts } from '../../../core/events';
import type { LoopSettings, StopReason } from '../../../core/loop';
import { stopReasons } from '../../../core/loop';
import type { StatePart, Task } from '../../../core/state';
import { dropUnsentFindings } from '../../../core/state/gate';
import { reducersOf } from '../../../core/state/part';
import type { Folding, Reducers } from '../../../core/state/types';
import { loopEvents } from './events';

export type LoopTurn = Facts<'loop.turn-ended'> & { iteration: number };

export interface Loop {
  settings: LoopSettings;
  turns: LoopTurn[];
  iterations: Facts<'loop.iteration-ended'>[];
  /** The turn under way. Its seat holds the write lease, unless it has lent that to a delegate. */
  current?: { seat: string; beganAt: number; roundsBefore: number; timedOut: boolean; delegate?: string };
  stopped?: StopReason;
  /** The checklist as a turn last began, when the contract and loop_state.md agreed on it. */
  checklist: string[];
  /** How many iterations had ended when it was last started or resumed. */
  resumedAfter: number;
}

const ofLoop = reducersOf('loop');

/** Whatever a turn left open ends with it: nothing is owed, and no message of it arrives in another's turn. */
function endTurn(loop: Loop, { task }: Folding): void {
  loop.current = undefined;
  task.heldReports = [];
  const round = task.rounds.at(-1);
  if (round?.interim) round.closed ??= 'superseded';
  for (const seat of task.seats) {
    seat.awaitedReport = undefined;
    if (seat.outbox.some(({ kind }) => kind === 'brief')) seat.briefed = false;
    seat.outbox = seat.outbox.filter(({ kind }) => ['person', 'answer', 'chat'].includes(kind));
  }
}

function shortfallOf({ settings, iterations }: Loop, reason: StopReason): string | undefined {
  const unmet = settings.until.filter((condition) => !iterations.at(-1)?.met.includes(condition));
  if (unmet.length === 0 && reason !== 'unavailable' && reason !== 'cancelled') return undefined;
  return `The loop stopped because ${stopReasons[reason]}.${unmet.length > 0 ? ` Not met: ${unmet.join(', ')}.` : ''}`;
}

const reducers: Partial<Reducers> = {
  'loop.started'({ settings }, { task }) {
    const checklist = task.contract.acceptance;
    task.loop = { settings: { ...settings }, turns: [], iterations: [], checklist, resumedAfter: 0 };
    task.unattended = true;
    task.pacedBy = 'workflow';
  },
  'loop.turn-began': ofLoop((loop, { seat }, { task, at }) => {
    loop.current = { seat, beganAt: at, roundsBefore: task.rounds.length, timedOut: false };
    loop.checklist = task.contract.acceptance;
  }),
  'loop.turn-timed-out': ofLoop(({ current }) => {
    if (current) current.timedOut = true;
  }),
  'loop.delegated': ofLoop(({ current }, { to }) => {
    if (current) current.delegate = to;
  }),
  'loop.delegation-ended': ofLoop(({ current }, _, { task }) => {
    task.heldReports = task.heldReports.filter(({ seat }) => seat !== current?.delegate);
    for (const seat of task.seats) seat.awaitedReport = undefined;
    if (current) current.delegate = undefined;
  }),
  'loop.turn-ended': ofLoop((loop, event, into) => {
    loop.turns.push({ ...event, iteration: loop.iterations.length + 1 });
    endTurn(loop, into);
  }),
  'loop.iteration-ended': ofLoop((loop, event) => {
    loop.iterations.push(event);
  }),
  'loop.stopped': ofLoop((loop, { reason }, into) => {
    loop.stopped = reason;
    into.task.pacedBy = undefined;
    into.task.shortfall = shortfallOf(loop, reason);
    endTurn(loop, into);
  }),
  'loop.resumed': ofLoop((loop, { iterations }, { task }) => {
    Object.assign(loop, { stopped: undefined, resumedAfter: loop.iterations.length });
    loop.settings.maxIterations = loop.iterations.length + iterations;
    const round = task.rounds.at(-1);
    if (round && !round.built) round.closed ??= 'superseded';
    Object.assign(task, { settled: false, pacedBy: 'workflow', shortfall: undefined });
    dropUnsentFindings(task);
  }),
};

export const loopState: StatePart = {
  events: loopEvents,
  reducers,
  timeline: {
    'loop.turn-began': ({ seat }, name) => `${name(seat)} has the turn`,
    'loop.turn-timed-out': () => 'The turn ran out of time',
    'loop.delegated': ({ to }, name) => `Delegated to ${name(to)}`,
    'loop.turn-ended': ({ cli, outcome, summary }) => outcome === 'skipped' && `Skipped ${cli}: ${summary}`,
    'loop.iteration-ended': ({ met }) =>
      `Iteration done; ${met.length > 0 ? `${met.join(', ')} holds` : 'no stop condition holds'}`,
    'loop.stopped': ({ reason }) => `The loop stopped: ${stopReasons[reason]}`,
  },
};

declare module '../../../core/state/types' {
  interface Task {
    loop?: Loop;
  }
}

export function isLooping({ loop }: Task): boolean {
  return loop !== undefined && !loop.stopped;
}
