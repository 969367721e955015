import * as z from 'zod';
import { loopSettingsSchema, type StopReason, stopConditions, stopReasons } from '../loop';
import { outcomes } from '../verification';
import { event, text } from './common';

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
