import * as z from 'zod';
import { contractSchema } from '../contract';
import { goalSchema } from '../drift/goal';
import { grantSchema } from '../grant';
import type { NoteTopic } from '../notes';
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
    /** The issue that the task closes. Others wrote its title and text, so they are never the person's words. */
    issue: z.object({ number: z.number(), url: text, title: text, text, checklist: texts }).optional(),
    /** Existing work that the task puts under the gate. `commit` was its tip; `name` is how the person named it. */
    origin: z
      .object({
        name: text,
        commit: text,
        /** Its description or its commit messages. */
        text: text.optional(),
        /** `branch` is its head branch, in the repository `OWNER/NAME`. */
        pullRequest: z.object({ number: z.number(), url: text, branch: text, repository: text }).optional(),
      })
      .optional(),
    /** The copies of the files that came with the task. */
    attachments: texts.optional(),
    planFirst: z.boolean().optional(),
    reviewers: texts.optional(),
    /** The variables that choose each CLI's account and history. */
    profile: z.record(text, text),
    after: texts,
    needsSandboxChoice: z.boolean(),
  }),
  event('task.noted', { topic: z.custom<NoteTopic>((topic) => typeof topic === 'string'), note: text.optional() }),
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
  /** Goes with each `contract.amended` that changes the goal. */
  event('goal.amended', { was: goalSchema, goal: goalSchema, by: text, reason: text }),
  event('contract.written', { version: z.number() }),
  event('plan.proposed', { seat: text, id: text, plan: text }),
  event('plan.refused', {}),
  /** Goes with the `contract.amended` that holds the plan. */
  event('plan.approved', {}),
  event('person.said', { id: text, text, by: text }),
  event('chat.said', { text, source: z.enum(['chat', 'pull-request']) }),
  event('person.edited', { paths: texts }),
  event('update.requested', {
    by: text,
    /** A commit on the forge to merge, in place of the local base. */
    source: z
      .object({
        name: text,
        commit: text,
        project: z.object({ host: text, owner: text, name: text }),
        isBase: z.boolean(),
      })
      .optional(),
  }),
  event('update.planned', { base: text, from: text, to: text, conflicts: texts, fastForward: z.boolean() }),
  /** Conflicts without markers, which the person must settle before the merge can be made. */
  event('update.conflicted', { base: text, conflicts: z.array(z.object({ path: text, description: text })) }),
  event('update.side-chosen', { paths: texts, side: z.enum(['ours', 'theirs']) }),
  event('update.ended', { error: errorSchema.optional() }),
  /** Without `by`, it follows the pull request. */
  event('task.retargeted', { baseBranch: text, by: text.optional() }),
  event('land.requested', {
    by: text,
    how: z.enum(landings),
    commit: text,
    verifiedOnly: z.boolean().optional(),
    draft: z.boolean().optional(),
  }),
  /** The base is about to move. From here on the landing is finished, never cancelled. */
  event('land.began-moving', { from: text, to: text }),
  event('land.ended', {
    error: errorSchema.optional(),
    pullRequest: text.optional(),
    /** Absent where an earlier release opened the pull request, which never pushed to one unasked. */
    followed: z.boolean().optional(),
    /** A branch to offer in place of a base that is gone. */
    otherBase: text.optional(),
    /** What stopped it: a check that the sandbox refused, or files changed since the commit. */
    denied: z.object({ command: text, grant: grantSchema }).optional(),
    laterWork: texts.optional(),
  }),
  /** What git says of the commit and the base, where the journal said otherwise. Without `how`, the base lacks it. */
  event('land.observed', { commit: text, how: z.enum(['merge', 'squash']).optional() }),
  event('retire.requested', { by: text }),
  event('task.saved', { ref: text, trash: text }),
  event('task.retired', {}),
  event('restore.requested', { by: text }),
  event('task.restored', { gitDir: text }),
  /** The repository was moved or cloned again. With `head`, it lacks the task's commits, and the work starts from there. */
  event('task.relinked', { gitDir: text, head: text.optional() }),
] as const;
