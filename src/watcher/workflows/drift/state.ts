import type { Goal, GoalVersion } from '../../../core/drift/goal';
import type { StatePart } from '../../../core/state';
import type { RepositoryReducers, Task } from '../../../core/state/types';
import { driftEvents } from './events';

/** What drift watch knows of one seat or chat, under one goal. */
export interface Watched {
  goal: string;
  /** How many of the person's messages the model has judged. */
  heard: number;
  /** The model's word on each file: whether it strays. */
  strays: Map<string, boolean>;
  proposal?: Goal;
  /** When each intervention was made, by key. */
  told: Map<string, number>;
}

export interface TaskGoal {
  /** Oldest first. */
  versions: GoalVersion[];
  /** How many of the person's messages came before the newest version. */
  wordsBefore: number;
  announced: boolean;
}

export interface DriftState {
  watched: Map<string, Watched>;
  askedAt: Map<string, number>;
  /** Only of tasks whose goal was amended. */
  goals: Map<string, TaskGoal>;
  /** By seat. It holds until the person or the seat moves the task on. */
  ignored: Map<string, { key: string; fact: string; contractVersion: number; rounds: number }>;
}

export function firstVersion({ by, createdAt }: Task, goal: Goal): GoalVersion {
  return { ...goal, authorizedBy: by, reason: 'The task was started', at: createdAt };
}

/** A new goal starts with a clean slate. */
export function watchedOf({ watched }: DriftState, subject: string, goal: string): Watched {
  const known = watched.get(subject);
  return known?.goal === goal ? known : { goal, heard: 0, strays: new Map(), told: new Map() };
}

const reducers: Partial<RepositoryReducers> = {
  'goal.amended'({ task: id, was, goal, by, reason }, { state, at }) {
    const task = state.tasks.get(id);
    if (!task) return;
    const versions = [
      ...(state.drift.goals.get(id)?.versions ?? [firstVersion(task, was)]),
      { ...goal, authorizedBy: by, reason, at },
    ];
    task.notes.delete('drift');
    // A seat that is still to be briefed gets the new goal in its brief.
    const announced = task.seats.every(({ briefed }) => !briefed);
    state.drift.goals.set(id, { versions, wordsBefore: task.directions.length, announced });
  },
  'report.received'({ task }, { state }) {
    state.tasks.get(task)?.notes.delete('drift warning');
  },
  'goal.announced'({ task }, { state }) {
    const goal = state.drift.goals.get(task);
    if (goal) goal.announced = true;
  },
  'drift.asked'({ subject, goal, heard, inside, stray, proposal }, { state: { drift }, at }) {
    const watched = watchedOf(drift, subject, goal);
    if (proposal) watched.strays.clear();
    for (const path of inside) watched.strays.set(path, false);
    for (const path of stray) watched.strays.set(path, true);
    drift.watched.set(subject, { ...watched, heard, proposal: proposal ?? watched.proposal });
    drift.askedAt.set(subject, at);
  },
  'drift.told'({ subject, goal, key }, { state: { drift }, at }) {
    const watched = watchedOf(drift, subject, goal);
    watched.told.set(key, at);
    drift.watched.set(subject, watched);
  },
  'drift.ignored'({ task: id, seat, key, fact }, { state }) {
    const task = state.tasks.get(id);
    if (task)
      state.drift.ignored.set(seat, { key, fact, contractVersion: task.contractVersion, rounds: task.rounds.length });
  },
  'drift.ended'({ seat }, { state }) {
    state.drift.ignored.delete(seat);
  },
};

export const driftState: StatePart = {
  events: driftEvents,
  initial: () => ({ drift: { watched: new Map(), askedAt: new Map(), goals: new Map(), ignored: new Map() } }),
  reducers,
  timeline: {
    'task.noted': ({ topic, note }) => topic === 'drift warning' && note,
  },
};

declare module '../../../core/state/types' {
  interface State {
    drift: DriftState;
  }
}
