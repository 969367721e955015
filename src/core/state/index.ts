import * as z from 'zod';
import { type Entry, type Event, sharedEvents } from '../events';
import { baseReducers } from './base';
import { decisionReducers } from './decision';
import { gateReducers } from './gate';
import { pullRequestPart } from './pull-request';
import { seatReducers } from './seat';
import { newTask, taskReducers } from './task';
import type { Folding, State, StatePart } from './types';

export type * from './types';

const sharedPart: StatePart = {
  events: sharedEvents,
  initial: () => ({ tasks: new Map(), seats: new Map(), decisions: new Map() }),
  reducers: { ...taskReducers, ...baseReducers, ...seatReducers, ...gateReducers, ...decisionReducers },
};

export interface StateMachine {
  parse(line: unknown): Entry;
  emptyState(): State;
  /** State is a fold over the journal, and nothing else changes it. It folds in place, as journals grow long. */
  fold(state: State, entry: Entry): void;
}

/** The shared state, and the parts that workflows keep for themselves. */
export function stateMachine(ownParts: StatePart[]): StateMachine {
  const parts = [sharedPart, pullRequestPart, ...ownParts];
  const eventSchema = z.discriminatedUnion('type', [
    ...sharedEvents,
    ...parts.slice(1).flatMap(({ events }) => events),
  ]);
  const entrySchema = z.object({ at: z.number(), events: z.array(eventSchema) });
  return {
    parse: (line) => entrySchema.parse(line) as Entry,
    emptyState: () => Object.assign({}, ...parts.map(({ initial }) => initial?.())),
    fold(state, { at, events }) {
      for (const event of events) {
        if (event.type === 'task.created') state.tasks.set(event.task, newTask(event, at));
        const task = state.tasks.get(taskOf(event) ?? '');
        if (!task && 'task' in event) throw new Error(`there is no task ${event.task}`);
        for (const { reducers } of parts) reducers[event.type]?.(event as never, { state, task, at } as Folding);
      }
    },
  };
}

export function taskOf(event: Event): string | undefined {
  return 'task' in event ? event.task : undefined;
}
