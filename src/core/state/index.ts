import type { Entry, Event } from '../events';
import { baseReducers } from './base';
import { chatReducers, emptyChatState } from './chat';
import { decisionReducers } from './decision';
import { driftReducers, emptyDriftState } from './drift';
import { duetReducers } from './duet';
import { gateReducers } from './gate';
import { loopReducers } from './loop';
import { seatReducers } from './seat';
import { emptySyncState, syncReducers } from './sync';
import { newTask, taskReducers } from './task';
import type { Folding, Reducers, State } from './types';

export type * from './types';

type Reducer = (event: Event, into: Partial<Folding>) => void;

const ofRepository = { ...chatReducers, ...driftReducers, ...syncReducers };
const reducers: Reducers<Exclude<Event['type'], 'task.created'>> = {
  ...taskReducers,
  ...baseReducers,
  ...seatReducers,
  ...gateReducers,
  ...decisionReducers,
  ...loopReducers,
  ...duetReducers,
  ...ofRepository,
};

export function emptyState(): State {
  return {
    tasks: new Map(),
    seats: new Map(),
    decisions: new Map(),
    chat: emptyChatState(),
    drift: emptyDriftState(),
    sync: emptySyncState(),
  };
}

/** State is a fold over the journal, and nothing else changes it. It folds in place, as journals grow long. */
export function fold(state: State, { at, events }: Entry): void {
  for (const event of events) {
    if (event.type === 'task.created') {
      state.tasks.set(event.task, newTask(event, at));
      continue;
    }
    const task = state.tasks.get(taskOf(event) ?? '');
    if (!task && !(event.type in ofRepository)) throw new Error(`there is no task ${taskOf(event)}`);
    (reducers[event.type] as Reducer)(event, { state, task, at });
  }
}

export function taskOf(event: Event): string | undefined {
  return 'task' in event ? event.task : undefined;
}
