import * as z from 'zod';
import { grantSchema } from '../grant';
import { reportSchema as toolSchema } from '../report';
import { outcomes } from '../verification';
import { event, text, texts } from './common';

const round = z.number();
const reportSchema = toolSchema.extend({ summary: text });
const outcome = z.enum(outcomes);

const judgementSchema = z.object({
  /** What was judged. */
  tree: text,
  contractVersion: z.number(),
  audit: outcome,
  checks: outcome,
  review: outcome,
  /** The Verification, in a file beside the journal. */
  file: text,
  /** What the seat must put right. */
  findings: text,
  /** The words of the report that were found false. */
  disproved: z.array(z.object({ start: z.number(), end: z.number() })).optional(),
  /** The checks pass only because none of them applied to this work. */
  noCheckRan: z.literal(true).optional(),
  /** What the reviewer warned of. */
  warnings: texts.optional(),
  /** Why the seat is not the one to wake. */
  holdup: z
    .discriminatedUnion('kind', [
      z.object({ kind: z.literal('old-failures'), command: text, tests: texts }),
      z.object({ kind: z.literal('timeout'), command: text, seconds: z.number() }),
      z.object({ kind: z.literal('denied'), command: text, message: text, grant: grantSchema }),
      z.object({ kind: z.literal('check'), command: text, message: text, output: text }),
      z.object({ kind: z.literal('review'), message: text }),
    ])
    .optional(),
});

export const gateEvents = [
  event('verify.requested', { by: text }),
  /** Seats that share a worktree are verified together, once all are idle. */
  event('report.held', { seat: text, callId: text, report: reportSchema }),
  event('report.received', {
    /** Absent when the person or the watcher asked for the verification. */
    seat: text.optional(),
    callId: text.optional(),
    report: reportSchema,
    snapshot: text,
    base: text,
    /** Where the task's branch stood. */
    tip: text,
    empty: z.boolean(),
    /** One turn of a loop: audited and checked, never reviewed or committed. */
    interim: z.boolean().optional(),
  }),
  event('round.judged', { round, judgement: judgementSchema }),
  event('round.retried', { round, reviewers: texts.optional(), timeoutSeconds: z.number().optional() }),
  /** `folder` is that of the round's verification. */
  event('hunks.wanted', { round, folder: text }),
  event('hunks.tried', { round }),
  event('round.outdated', { round }),
  event('round.closed', { round, why: z.enum(['returned', 'cancelled', 'answered']) }),
  event('rounds.extended', {}),
  event('checks.waived', { by: text }),
  event('override.proposed', { round }),
  event('gate.overridden', { round, tree: text, by: text, reason: text }),
  event('commit.rejected', { round, output: text }),
  event('commit.built', { round, commit: text, onTip: text }),
  event('commit.made', { round, commit: text }),
] as const;
