import * as z from 'zod';
import { baseEvents } from './base';
import { chatEvents } from './chat';
import { decisionEvents } from './decision';
import { driftEvents } from './drift';
import { gateEvents } from './gate';
import { duetEvents, loopEvents } from './pairs';
import { seatEvents } from './seat';
import { syncEvents } from './sync';
import { taskEvents } from './task';

export const FORMAT_VERSION = 1;

const eventSchema = z.discriminatedUnion('type', [
  ...taskEvents,
  ...baseEvents,
  ...seatEvents,
  ...gateEvents,
  ...decisionEvents,
  ...chatEvents,
  ...driftEvents,
  ...syncEvents,
  ...loopEvents,
  ...duetEvents,
]);

/** One line of the journal. Its events happen together or not at all. */
export const entrySchema = z.object({ at: z.number(), events: z.array(eventSchema) });

export type Entry = z.infer<typeof entrySchema>;
export type Event = z.infer<typeof eventSchema>;
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;
/** What an event says, without its type and task. */
export type Facts<Type extends Event['type']> = Omit<EventOf<Type>, 'type' | 'task'>;
