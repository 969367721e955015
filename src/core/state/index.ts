import type { Entry, Event } from '../events';
import { decisionReducers } from './decision';
import { gateReducers } from './gate';
import { seatReducers } from './seat';
import { newTask, taskReducers } from './task';
import type { Folding, Reducers, State } from './types';

export type * from './types';

const reducers: Reducers<Exclude<Event['type'], 'task.created'>> = {
  ...taskReducers,
  ...seatReducers,
  ...gateReducers,
  ...decisionReducers,
};

export function emptyState(): State {
  return { tasks: new Map(), seats: new Map(), decisions: new Map() };
}

/** State is a fold over the journal, and nothing else changes it. It folds in place, as journals grow long. */
export function fold(state: State, { at, events }: Entry): void {
  for (const event of events) {
    if (event.type === 'task.created') {
      state.tasks.set(event.task, newTask(event, at));
      continue;
    }
    const task = state.tasks.get(event.task);
    if (!task) throw new Error(`there is no task ${event.task}`);
    (reducers[event.type] as (event: Event, into: Folding) => void)(event, { state, task, at });
  }
}
