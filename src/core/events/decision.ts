import * as z from 'zod';
import { decisionKinds } from '../questions';
import { errorSchema, event, questionSchema, text } from './common';

export const decisionEvents = [
  event('decision.opened', {
    id: text,
    key: text,
    kind: z.enum(decisionKinds),
    seat: text.optional(),
    question: questionSchema,
  }),
  event('decision.deferred', { id: text }),
  event('decision.answered', { id: text, answer: text, by: text }),
  event('decision.withdrawn', { id: text }),
  event('effect.failed', { key: text, error: errorSchema }),
  event('effect.retried', { key: text }),
] as const;
