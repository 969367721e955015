import * as z from 'zod';
import { event, text } from '../../../core/events/common';

const seat = text;

export const duetEvents = [
  event('duet.started', {}),
  /** The duet has dealt with the seat's newest reply. */
  event('duet.heard', { seat, relay: text.optional() }),
  event('duet.relayed', { from: seat, to: seat, how: z.enum(['manual', 'converse', 'mention']) }),
  event('duet.converse-began', { rounds: z.number(), first: seat }),
  event('duet.watch-began', {}),
  /** `asked`: the person stopped it. */
  event('duet.stopped', { reason: text, asked: z.boolean().optional() }),
] as const;

declare module '../../../core/events' {
  interface EventLists {
    duet: typeof duetEvents;
  }
}
