import type { EventOf } from '../events';
import type { taskEvents } from '../events/task';
import { relaunch, seatResponded } from './seat';
import type { Reducers, Task } from './types';

export function newTask({ type: _, task: id, ...facts }: EventOf<'task.created'>, at: number): Task {
  return {
    ...facts,
    id,
    createdAt: at,
    life: 'new',
    deferred: facts.after.length > 0 || facts.needsSandboxChoice,
    head: facts.origin?.commit ?? facts.baseCommit,
    mergedBase: facts.origin && facts.baseCommit,
    planning: facts.planFirst ? {} : undefined,
    setup: { attempt: 0, done: false },
    checkPlan: { source: 'task', configured: '', tried: true },
    checkPlans: 0,
    contractVersion: 1,
    writtenVersion: 0,
    personWords: [],
    directions: [],
    chatWords: [],
    overwritten: [],
    personEdits: facts.included?.paths ?? [],
    notes: new Map(),
    wantedGrants: [],
    seats: [],
    heldReports: [],
    rounds: [],
    returns: 0,
    settled: false,
    updates: 0,
    landings: [],
    retirements: 0,
    openDecisions: new Map(),
    answeredKeys: new Set(),
    answers: [],
    failures: new Map(),
  };
}

type Type = Exclude<(typeof taskEvents)[number]['shape']['type']['value'], 'task.created'>;

export const taskReducers: Reducers<Type> = {
  'task.noted'({ topic, note }, { task }) {
    if (note) task.notes.set(topic, note);
    else task.notes.delete(topic);
  },
  'task.sandbox-chosen'(_, { task }) {
    task.needsSandboxChoice = false;
  },
  'task.released'(_, { task }) {
    task.released = true;
  },
  'task.prepared'({ head, gitDir }, { task }) {
    Object.assign(task, { head, gitDir, baseCommit: task.mergedBase ?? head });
    if (task.life === 'new') task.life = 'open';
  },
  'task.setup-ended'({ failure }, { task }) {
    task.setup = { attempt: task.setup.attempt, done: !failure, failure };
  },
  'grant.wanted'(facts, { task }) {
    task.wantedGrants.push(facts);
  },
  'task.setup-retried'(_, { task }) {
    task.setup = { attempt: task.setup.attempt + 1, done: false };
  },
  'task.launch-failed'({ error }, { task }) {
    if (task.deferred) return;
    task.life = 'failing';
    task.launchError = error;
  },
  'task.abandoned'(_, { task }) {
    task.life = 'abandoned';
  },
  'contract.amended'({ contract }, { task }) {
    // Checks that were written for this task are no longer the repository's to change.
    if (JSON.stringify(contract.checks) !== JSON.stringify(task.contract.checks)) {
      task.checkPlan = { ...task.checkPlan, source: 'task', tried: true, problem: undefined };
      task.notes.delete('checks');
    }
    task.contract = contract;
    task.contractVersion++;
    task.returns = 0;
  },
  'goal.amended'(_, { task }) {
    task.goalAmended = true;
  },
  'contract.written'({ version }, { task }) {
    task.writtenVersion = version;
    task.written = { contract: task.contract, words: task.personWords.length };
  },
  'plan.proposed'(proposal, { state, task }) {
    task.planning = { proposal };
    task.settled = false;
    const seat = state.seats.get(proposal.seat);
    seat?.seen.add(proposal.id);
    if (seat) seatResponded(seat);
  },
  'plan.refused'(_, { task }) {
    task.planning = {};
  },
  'plan.approved'(_, { task }) {
    task.planning = undefined;
    task.planFirst = false;
    task.notes.delete('plan');
  },
  'person.said'({ id, text, by }, { task }) {
    task.personWords.push({ id, text, by });
    task.directions.push(text);
    task.contractVersion++;
    task.returns = 0;
  },
  'chat.said'({ text, source }, { task }) {
    // Each reading of a pull request holds all of its comments.
    task.chatWords = [
      ...task.chatWords.filter((words) => source === 'chat' || words.source === 'chat'),
      { text, source },
    ];
    task.contractVersion++;
  },
  'person.edited'({ paths }, { task }) {
    task.personEdits = [...new Set([...task.personEdits, ...paths])];
  },
  'update.requested'({ source }, { task }) {
    task.update = { source };
    task.updates++;
  },
  'update.planned'(plan, { task }) {
    task.update = { plan, source: task.update?.source };
  },
  'update.conflicted'({ base, conflicts }, { task }) {
    if (!task.update) return;
    const { unmarked } = task.update;
    task.update.unmarked = { base, conflicts, sides: unmarked?.base === base ? unmarked.sides : new Map() };
  },
  'update.side-chosen'({ paths, side }, { task }) {
    for (const path of paths) task.update?.unmarked?.sides.set(path, side);
  },
  'update.ended'({ error }, { task }) {
    const plan = error ? undefined : task.update?.plan;
    const { source } = task.update ?? {};
    task.lastUpdate = { error, plan, source };
    task.update = undefined;
    if (!plan) return;
    if (source?.isBase !== false) task.baseCommit = plan.base;
    task.mergedBase = plan.fastForward ? undefined : plan.base;
    if (plan.fastForward) task.head = plan.base;
    const round = task.rounds.at(-1);
    if (round) round.closed ??= 'superseded';
  },
  'task.retargeted'({ baseBranch }, { task }) {
    Object.assign(task, { baseBranch, formerBase: task.baseCommit });
  },
  'land.requested'({ by, how, commit, verifiedOnly, draft }, { task, at }) {
    task.landing = { by, how, commit, verifiedOnly, draft, at };
  },
  'land.began-moving'({ from, to }, { task, at }) {
    if (task.landing) task.landing.move = { from, to, at };
  },
  'land.ended'({ error, pullRequest, denied, laterWork, otherBase }, { task }) {
    if (task.landing) task.landings.push({ ...task.landing, error, pullRequest, denied, laterWork, otherBase });
    task.landing = undefined;
  },
  'land.observed'({ commit, how }, { task }) {
    if (how) task.landings.push({ by: 'git', how, commit });
    else
      for (const landing of task.landings) {
        if (landing.commit === commit && ['merge', 'squash'].includes(landing.how))
          landing.error ??= { kind: 'failed', message: `It was landed, but ${task.baseBranch} no longer holds it.` };
      }
  },
  'retire.requested'(_, { task }) {
    task.life = 'retiring';
    task.update = undefined;
    task.retirements++;
  },
  'task.saved'({ ref, trash }, { task }) {
    task.life = 'saved';
    task.saved = { ref, trash };
  },
  'task.retired'(_, { task }) {
    task.life = 'retired';
  },
  'restore.requested'(_, { task }) {
    task.life = task.saved ? 'restoring' : 'new';
    task.setup = { attempt: task.setup.attempt + 1, done: false };
    for (const seat of task.seats) relaunch(seat);
  },
  'task.restored'({ gitDir }, { task }) {
    task.life = 'open';
    task.gitDir = gitDir;
  },
  'task.relinked'({ gitDir, head }, { task }) {
    task.gitDir = gitDir;
    task.writtenVersion = 0;
    if (!head) return;
    Object.assign(task, { head, baseCommit: head, commit: undefined, mergedBase: undefined, included: undefined });
    Object.assign(task, { settled: false, update: undefined, landing: undefined });
    const round = task.rounds.at(-1);
    if (round && !round.closed) Object.assign(round, { closed: 'superseded', built: undefined });
  },
};
