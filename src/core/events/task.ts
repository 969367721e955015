import * as z from 'zod';
import { contractSchema } from '../contract';
import { grantSchema } from '../grant';
import { landings } from '../views';
import { errorSchema, event, text, texts } from './common';

export const taskEvents = [
  event('task.created', {
    by: text,
    contract: contractSchema,
    branch: text,
    worktree: text,
    /** The subfolder that the person started in, where the seats start too. */
    folder: text.optional(),
    baseBranch: text.optional(),
    baseCommit: text,
    /** The person's uncommitted changes, when they asked to include them. */
    included: z.object({ tree: text, paths: texts }).optional(),
    reviewers: texts.optional(),
    /** The variables that choose each CLI's account and history. */
    profile: z.record(text, text),
    after: texts,
    needsSandboxChoice: z.boolean(),
  }),
  event('task.noted', { topic: text, note: text.optional() }),
  event('task.sandbox-chosen', {}),
  event('task.released', {}),
  event('task.prepared', { head: text, gitDir: text }),
  event('task.setup-ended', {
    failure: z.object({ message: text, output: text, grant: grantSchema.optional() }).optional(),
  }),
  event('grant.wanted', { seat: text.optional(), grant: grantSchema, command: text, message: text }),
  event('task.setup-retried', {}),
  event('task.launch-failed', { error: errorSchema }),
  event('task.abandoned', {}),
  event('contract.amended', { contract: contractSchema, by: text, reason: text }),
  event('contract.written', { version: z.number() }),
  event('person.said', { id: text, text, by: text }),
  event('chat.said', { text, source: z.enum(['chat', 'pull-request']) }),
  event('person.edited', { paths: texts }),
  event('update.requested', { by: text }),
  event('update.planned', { base: text, from: text, to: text, conflicts: texts, fastForward: z.boolean() }),
  event('update.ended', { error: errorSchema.optional() }),
  event('land.requested', { by: text, how: z.enum(landings), commit: text }),
  event('land.ended', { error: errorSchema.optional(), pullRequest: text.optional() }),
  event('retire.requested', { by: text }),
  event('task.saved', { ref: text, trash: text }),
  event('task.retired', {}),
  event('restore.requested', { by: text }),
  event('task.restored', { gitDir: text }),
] as const;
