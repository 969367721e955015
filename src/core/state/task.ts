import type { EventOf } from '../events';
import type { taskEvents } from '../events/task';
import { relaunch } from './seat';
import type { Reducers, Task } from './types';

export function newTask({ type: _, task: id, ...facts }: EventOf<'task.created'>, at: number): Task {
  return {
    ...facts,
    id,
    createdAt: at,
    life: 'new',
    deferred: facts.after.length > 0 || facts.needsSandboxChoice,
    head: facts.baseCommit,
    setup: { attempt: 0, done: false },
    checkPlan: { source: 'task', configured: '', tried: true },
    checkPlans: 0,
    contractVersion: 1,
    writtenVersion: 0,
    personWords: [],
    directions: [],
    chatWords: [],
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
    Object.assign(task, { head, gitDir, baseCommit: head });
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
  'contract.written'({ version }, { task }) {
    task.writtenVersion = version;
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
  'update.requested'(_, { task }) {
    task.update = {};
    task.updates++;
  },
  'update.planned'(plan, { task }) {
    task.update = { plan };
  },
  'update.ended'({ error }, { task }) {
    const plan = error ? undefined : task.update?.plan;
    task.lastUpdate = { error, plan };
    task.update = undefined;
    if (!plan) return;
    task.baseCommit = plan.base;
    task.mergedBase = plan.fastForward ? undefined : plan.base;
    if (plan.fastForward) task.head = plan.base;
    const round = task.rounds.at(-1);
    if (round) round.closed ??= 'superseded';
  },
  'land.requested'({ by, how, commit }, { task, at }) {
    task.landing = { by, how, commit, at };
  },
  'land.ended'({ error, pullRequest }, { task }) {
    if (task.landing) task.landings.push({ ...task.landing, error, pullRequest });
    task.landing = undefined;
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
};
