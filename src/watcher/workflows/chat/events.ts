import * as z from 'zod';
import { clis } from '../../../core/candidate';
import { event, text, texts } from '../../../core/events/common';

const session = text;

export const chatEvents = [
  z.object({
    type: z.literal('lead.began'),
    session,
    cli: z.enum(clis),
    /** The variables that choose the CLI's account and history. */
    profile: z.record(text, text),
    /** What the person's options chose. */
    implementer: text.optional(),
    plan: z.boolean().optional(),
    seat: text.optional(),
  }),
  z.object({ type: z.literal('lead.ended'), session }),
  event('lead.assigned', { session }),
  z.object({ type: z.literal('lead.woken'), session, news: texts }),
  z.object({ type: z.literal('lead.shown'), session, news: texts }),
  /** `words` names the part of a typed message that was quoted. */
  event('lead.relayed', { session, decision: text, words: text, quote: text }),
] as const;

declare module '../../../core/events' {
  interface EventLists {
    chat: typeof chatEvents;
  }
}
