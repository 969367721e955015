import * as z from 'zod';
import { clis } from '../candidate';
import { promptKinds } from '../questions';
import { event, failureSchema, questionSchema, text, texts } from './common';

const seat = text;

/** `person`, `chat` and `answer` carry someone's words; the rest are the watcher's own. */
const messageKinds = ['brief', 'person', 'chat', 'answer', 'findings', 'reminder', 'notice'] as const;

export const seatEvents = [
  event('seat.added', { seat, candidates: texts, source: text, chat: text.optional(), forkOf: text.optional() }),
  event('seat.launched', { seat, confined: z.boolean() }),
  event('seat.bound', { seat, session: text, transcript: text, model: text.optional(), effort: text.optional() }),
  event('seat.ready', { seat, untrusted: z.boolean().optional(), unhooked: z.boolean().optional() }),
  event('seat.turn-started', { seat, by: z.enum(['watcher', 'human', 'other']) }),
  event('seat.turn-ended', {
    seat,
    outcome: z.enum(['completed', 'interrupted', 'failed']),
    reply: text.optional(),
    failure: failureSchema.optional(),
  }),
  event('seat.used', { seat, tokens: z.number() }),
  event('review.used', { tokens: z.number() }),
  event('limits.seen', {
    cli: z.enum(clis),
    windows: z.array(
      z.object({ minutes: z.number().optional(), usedPercent: z.number(), resetsAt: z.number().optional() }),
    ),
  }),
  event('seat.began-work', { seat }),
  event('seat.stalled', { seat, screen: text }),
  event('seat.stirred', { seat }),
  event('seat.held', { seat, held: z.boolean() }),
  event('seat.excused', { seat }),
  event('seat.exited', { seat, reason: text, screen: text }),
  event('seat.stopped', { seat }),
  event('seat.resumed', { seat, afresh: z.boolean().optional() }),
  event('seat.restarted', { seat }),
  event('seat.switched', { seat, reason: text }),
  event('message.queued', { seat, id: text, kind: z.enum(messageKinds), text, wantsReport: z.boolean() }),
  event('message.handed', { seat, id: text }),
  event('message.delivered', { seat, id: text }),
  event('prompt.opened', {
    seat,
    id: text,
    kind: z.enum(promptKinds),
    questions: z.array(questionSchema),
  }),
  event('prompt.answered', { seat, id: text, answer: text }),
  event('prompt.closed', { seat, id: text }),
] as const;
