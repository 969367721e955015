import type { Facts } from '../events';
import type { loopEvents } from '../events/pairs';
import type { LoopSettings, StopReason } from '../loop';
import { dropUnsentFindings } from './gate';
import { reducersOf } from './part';
import type { Folding, Reducers } from './types';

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

type Type = Exclude<(typeof loopEvents)[number]['shape']['type']['value'], 'loop.started'>;

const ofLoop = reducersOf('loop');

/** Whatever a turn left open ends with it: nothing is owed, and no message of it arrives in another's turn. */
function endTurn(loop: Loop, { task }: Folding): void {
  loop.current = undefined;
  task.heldReports = [];
  const round = task.rounds.at(-1);
  if (round?.interim) round.closed ??= 'superseded';
  for (const seat of task.seats) {
    seat.owes = undefined;
    if (seat.outbox.some(({ kind }) => kind === 'brief')) seat.briefed = false;
    seat.outbox = seat.outbox.filter(({ kind }) => ['person', 'answer', 'chat'].includes(kind));
  }
}

export const loopReducers: Reducers<Type | 'loop.started'> = {
  'loop.started'({ settings }, { task }) {
    const checklist = task.contract.acceptance;
    task.loop = { settings: { ...settings }, turns: [], iterations: [], checklist, resumedAfter: 0 };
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
    for (const seat of task.seats) seat.owes = undefined;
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
    endTurn(loop, into);
  }),
  'loop.resumed': ofLoop((loop, { iterations }, { task }) => {
    Object.assign(loop, { stopped: undefined, resumedAfter: loop.iterations.length });
    loop.settings.maxIterations = loop.iterations.length + iterations;
    const round = task.rounds.at(-1);
    if (round && !round.built) round.closed ??= 'superseded';
    task.settled = false;
    dropUnsentFindings(task);
  }),
};
