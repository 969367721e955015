import type * as z from 'zod';
import { baseEvents } from './base';
import { decisionEvents } from './decision';
import { gateEvents } from './gate';
import type { pullRequestEvents } from './pull-request';
import { seatEvents } from './seat';
import { taskEvents } from './task';

export const FORMAT_VERSION = 1;

/** Those of tasks, seats, rounds and decisions, which every workflow may read. */
export const sharedEvents = [...taskEvents, ...baseEvents, ...seatEvents, ...gateEvents, ...decisionEvents] as const;

/** A workflow with events of its own adds their list here, from its own folder. */
export interface EventLists {
  shared: typeof sharedEvents;
  pullRequest: typeof pullRequestEvents;
}

export type Event = z.infer<EventLists[keyof EventLists][number]>;
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;
/** What an event says, without its type and task. */
export type Facts<Type extends Event['type']> = Omit<EventOf<Type>, 'type' | 'task'>;

/** One line of the journal. Its events happen together or not at all. */
export interface Entry {
  at: number;
  events: Event[];
}
