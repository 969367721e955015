import * as z from 'zod';
import { ciStates, pullRequestStates, reviewVerdicts } from '../views';
import { event, text, texts } from './common';

export const pullRequestEvents = [
  /** What the forge says of it. This and the next three are recorded only when they have changed. */
  event('pull-request.seen', {
    state: z.enum(pullRequestStates),
    draft: z.boolean(),
    head: text,
    base: text,
    /** `foreign`: it has commits that the task lacks. `behind`: it lacks what was pushed, if only for a moment. */
    standing: z.enum(['ours', 'foreign', 'behind']),
    /** The base's tip, while the two conflict. */
    conflictsWith: text.optional(),
  }),
  /** `comments` are those that are neither sent nor dismissed. */
  event('pull-request.reviewed', {
    verdict: z.enum(reviewVerdicts).optional(),
    comments: z.array(z.object({ id: text, text })),
  }),
  /** Without `state`, no check has run on the commit. */
  event('pull-request.checked', {
    commit: text,
    state: z.enum(ciStates).optional(),
    failing: texts,
    running: z.boolean(),
  }),
  /** `runs` names the failed runs, as a rerun is another. Of the checks, `own` do not fail just as on the base. */
  event('pull-request.failed', { commit: text, runs: text, own: texts, shared: texts, log: text, hasLog: z.boolean() }),
  event('pull-request.comments-handled', { ids: texts }),
  /** `commit` is the task's newest one in it. */
  event('pull-request.merged', { commit: text, as: text }),
  event('repair.allowed', { by: text }),
  /** The failure went to the seat. `by` is absent when nobody was asked. */
  event('repair.requested', { by: text.optional(), hasOtherWork: z.boolean() }),
  event('repair.held-back', { commit: text, reasons: texts }),
] as const;
