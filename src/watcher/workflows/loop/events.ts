import * as z from 'zod';
import { event, text } from '../../../core/events/common';
import type { StopReason } from '../../../core/loop';
import { loopSettingsSchema, stopConditions, stopReasons } from '../../../core/loop';
import { outcomes } from '../../../core/verification';

const seat = text;

export const loopEvents = [
  event('loop.started', { settings: loopSettingsSchema }),
  event('loop.turn-began', { seat }),
  event('loop.turn-timed-out', {}),
  event('loop.delegated', { to: seat }),
  event('loop.delegation-ended', {}),
  event('loop.turn-ended', {
    cli: text,
    outcome: z.enum(['taken', 'timed-out', 'skipped']),
    /** The report's summary, or why the turn was skipped. */
    summary: text,
    changed: z.boolean(),
    /** A commit of the worktree as the turn left it. No branch holds it. */
    checkpoint: text.optional(),
    checks: z.enum(outcomes).optional(),
    /** The text for the next agent, in a file beside the journal. */
    handoff: text.optional(),
  }),
  event('loop.iteration-ended', { met: z.array(z.enum(stopConditions)), findings: text.optional() }),
  event('loop.stopped', { reason: z.enum(Object.keys(stopReasons) as StopReason[]) }),
  event('loop.resumed', { iterations: z.number() }),
] as const;

declare module '../../../core/events' {
  interface EventLists {
    loop: typeof loopEvents;
  }
}
