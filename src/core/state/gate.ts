import type { gateEvents } from '../events/gate';
import { isLanded } from '../progress';
import { seatResponded } from './seat';
import type { Folding, Reducers, Round, Task } from './types';

type Type = (typeof gateEvents)[number]['shape']['type']['value'];

function ofRound<Event extends { round: number }>(
  reduce: (round: Round, event: Event, into: Folding) => void,
): (event: Event, into: Folding) => void {
  return (event, into) => {
    const round = into.task.rounds[event.round - 1];
    if (!round) throw new Error(`there is no round ${event.round}`);
    reduce(round, event, into);
  };
}

export function dropUnsentFindings({ seats }: Task): void {
  for (const seat of seats)
    seat.outbox = seat.outbox.filter(({ kind, handedAt }) => handedAt || (kind !== 'findings' && kind !== 'reminder'));
}

export const gateReducers: Reducers<Type> = {
  'verify.requested'({ by }, { task }) {
    task.verifyRequestedBy = by;
  },
  'report.held'(held, { state, task }) {
    task.heldReports = [...task.heldReports.filter(({ seat }) => seat !== held.seat), held];
    task.settled = false;
    const seat = state.seats.get(held.seat);
    seat?.seen.add(held.callId);
    if (seat) seatResponded(seat);
  },
  'report.received'({ type: _, task: __, ...facts }, { state, task }) {
    const previous = task.rounds.at(-1);
    if (previous) previous.closed ??= 'superseded';
    task.rounds.push({
      ...facts,
      number: task.rounds.length + 1,
      reportedUnder: task.contractVersion,
      attempt: 0,
      askCount: 0,
    });
    task.settled = false;
    task.verifyRequestedBy = undefined;
    task.heldReports = [];
    if (facts.seat && !facts.interim) task.shortfall = undefined;
    const seat = state.seats.get(facts.seat ?? '');
    if (seat && facts.callId) seat.seen.add(facts.callId);
    // The seat has since been told something else and has acted on that, so its earlier question is moot.
    for (const [id, { kind, askedUnder }] of seat?.prompts ?? []) {
      if (kind === 'ask' && askedUnder < task.contractVersion) seat?.prompts.delete(id);
    }
    dropUnsentFindings(task);
    for (const each of seat ? [seat] : task.seats) seatResponded(each);
  },
  'round.judged': ofRound((round, { judgement }) => {
    round.judgement = judgement;
  }),
  'round.retried': ofRound((round, { reviewers, timeoutSeconds }, { task }) => {
    task.reviewers = reviewers ?? task.reviewers;
    round.timeoutSeconds = timeoutSeconds ?? round.timeoutSeconds;
    round.attempt++;
    round.askCount++;
    Object.assign(round, { judgement: undefined, rejection: undefined, overrideProposed: false });
  }),
  'hunks.wanted': ofRound((round, { folder }) => {
    round.hunksWanted = folder;
  }),
  'hunks.tried': ofRound((round) => {
    round.hunksWanted = undefined;
  }),
  'round.outdated': ofRound((round) => {
    round.outdated = true;
    round.built = undefined;
    round.askCount++;
  }),
  'round.closed': ofRound((round, { why }, { task }) => {
    round.closed = why;
    if (why === 'returned') task.returns++;
    if (why !== 'answered') return;
    task.settled = round === task.rounds.at(-1);
    // Nothing is left of the task's own work once the base is merged in, so the branch has become the base.
    if (task.mergedBase)
      Object.assign(task, {
        head: task.mergedBase,
        mergedBase: undefined,
        commit: isLanded(task) ? task.commit : undefined,
      });
  }),
  'rounds.extended'(_, { task }) {
    task.returns = 0;
  },
  'checks.waived'({ by }, { state }) {
    state.checksWaivedBy = by;
  },
  'override.proposed': ofRound((round) => {
    round.overrideProposed = true;
    round.askCount++;
  }),
  'gate.overridden': ofRound((round, event, { task }) => {
    round.override = { ...event, contractVersion: task.contractVersion };
    round.closed = undefined;
    round.overrideProposed = false;
    round.askCount++;
    dropUnsentFindings(task);
    for (const seat of task.seats) seatResponded(seat);
  }),
  'commit.rejected': ofRound((round, { output }) => {
    round.rejection = output;
    round.askCount++;
    round.override = undefined;
    round.overrideProposed = false;
  }),
  'commit.built': ofRound((round, { commit, onTip }, { state, task, at }) => {
    round.built = { round: round.number, commit, onTip };
    const checksWaivedBy = task.contract.checks.length === 0 ? state.checksWaivedBy : undefined;
    round.receipt = { commit, at, contract: task.contract, checksWaivedBy };
  }),
  'commit.made': ofRound((round, { commit }, { task }) => {
    round.closed = 'committed';
    task.settled = round === task.rounds.at(-1);
    Object.assign(task, { commit, head: commit, mergedBase: undefined, returns: 0, personEdits: [], overwritten: [] });
  }),
};
