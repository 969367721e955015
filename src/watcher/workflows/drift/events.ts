import * as z from 'zod';
import { goalSchema } from '../../../core/drift/goal';
import { event, text, texts } from '../../../core/events/common';

/** A seat's id, or the path of a chat's transcript. `goal` is a digest of the goal that it was held to. */
const about = { subject: text, goal: text };

export const driftEvents = [
  event('goal.announced', {}),
  /** What the model said. A failure is recorded as "nothing wrong", so that it is not asked the same again. */
  z.object({
    type: z.literal('drift.asked'),
    ...about,
    heard: z.number(),
    inside: texts,
    stray: texts,
    proposal: goalSchema.optional(),
  }),
  z.object({ type: z.literal('drift.told'), ...about, key: text, text: text.optional() }),
  event('drift.ignored', { seat: text, key: text, fact: text }),
  event('drift.ended', { seat: text }),
] as const;

declare module '../../../core/events' {
  interface EventLists {
    drift: typeof driftEvents;
  }
}
