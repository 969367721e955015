import * as z from 'zod';
import { normalizeText } from '../../core/text';
import type { Branch, CiCheck, Comment, Project, PullRequest } from '../forge';

const text = z
  .string()
  .nullish()
  .transform((value) => normalizeText(value ?? ''));
/** A deleted account is null. */
const user = z.object({ login: z.string(), type: z.string().optional() }).nullish();
const commit = z.string().regex(/^[0-9a-f]{40,64}$/);
const loginOf = (who: z.output<typeof user>): string => who?.login ?? 'ghost';

const project = z
  .object({ html_url: z.url(), name: z.string(), owner: z.object({ login: z.string() }) })
  .transform(({ html_url, name, owner }): Project => ({ host: new URL(html_url).host, owner: owner.login, name }));

export const projectReply = z
  .looseObject({ default_branch: z.string(), parent: project.nullish() })
  .transform((reply) => ({ defaultBranch: reply.default_branch, parent: reply.parent ?? undefined }))
  .and(project);

export const branchReply = z
  .object({ commit: z.object({ sha: commit }), protected: z.boolean() })
  .transform((reply) => ({ commit: reply.commit.sha, isProtected: reply.protected }));

export const issueReply = z
  .object({
    html_url: z.url(),
    title: text,
    body: text,
    user,
    state: z.enum(['open', 'closed']),
    pull_request: z.object({}).nullish(),
  })
  .transform(({ html_url: url, user, pull_request, ...rest }) => ({
    ...rest,
    url,
    author: loginOf(user),
    isPullRequest: !!pull_request,
  }));

const branch = z
  .object({ ref: z.string(), sha: commit, repo: project.nullable() })
  .transform(({ ref, sha, repo }): Branch => ({ project: repo ?? undefined, branch: ref, commit: sha }));

export const pullReply = z
  .object({
    html_url: z.url({ protocol: /^https?$/ }),
    title: text,
    body: text,
    user,
    state: z.enum(['open', 'closed']),
    draft: z.boolean().default(false),
    merged_at: z.string().nullish(),
    merge_commit_sha: commit.nullish(),
    mergeable: z.boolean().nullish(),
    head: branch,
    base: branch,
  })
  .transform(
    ({ html_url: url, user, state, merged_at, merge_commit_sha, mergeable, ...rest }): PullRequest => ({
      ...rest,
      url,
      author: loginOf(user),
      state: merged_at ? 'merged' : state,
      conflicts: mergeable === false,
      // Before the merge, this names a trial merge.
      mergeCommit: (merged_at && merge_commit_sha) || undefined,
    }),
  );

/** Comments on an issue, comments on lines and reviews all have this shape. Each kind numbers its own. */
export function commentsReply(kind: Comment['kind']): z.ZodType<(Comment & { state?: string })[]> {
  const comment = z.object({
    id: z.number(),
    user,
    body: text,
    author_association: z.string().optional(),
    path: z.string().optional(),
    line: z.number().nullish(),
    state: z.string().optional(),
    in_reply_to_id: z.number().nullish(),
  });
  return z.array(
    comment.transform(({ id, user, author_association = '', line, in_reply_to_id, ...rest }) => ({
      ...rest,
      id: `${kind} ${id}`,
      kind: rest.state === 'APPROVED' ? 'approval' : in_reply_to_id ? 'reply' : kind,
      author: loginOf(user),
      byMember: ['OWNER', 'MEMBER', 'COLLABORATOR'].includes(author_association),
      byBot: user?.type === 'Bot',
      line: line ?? undefined,
    })),
  );
}

const STATES: Record<string, CiCheck['state']> = {
  pending: 'pending',
  success: 'passed',
  failure: 'failed',
  error: 'failed',
  timed_out: 'failed',
  neutral: 'skipped',
  skipped: 'skipped',
};

const checkRun = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: z.string().nullable(),
  html_url: z.string().nullish(),
  app: z.object({ slug: z.string().optional() }).nullish(),
  output: z.object({ title: text, summary: text, text }).optional(),
});

export const checkRunsReply = z.object({ check_runs: z.array(checkRun) }).transform(({ check_runs }) =>
  check_runs.map(
    ({ id, name, conclusion, html_url, app, output }): CiCheck => ({
      id: String(id),
      name,
      state: STATES[conclusion ?? 'pending'] ?? 'stopped',
      url: html_url ?? undefined,
      summary: Object.values(output ?? {})
        .filter(Boolean)
        .join('\n'),
      hasLog: app?.slug === 'github-actions',
    }),
  ),
);

const status = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: text,
  target_url: z.string().nullish(),
});

export const statusesReply = z.object({ statuses: z.array(status) }).transform(({ statuses }) =>
  statuses.map(
    ({ id, context, state, description, target_url }): CiCheck => ({
      id: `status ${id}`,
      name: context,
      state: STATES[state] ?? 'stopped',
      url: target_url ?? undefined,
      summary: description,
      hasLog: false,
    }),
  ),
);

const workflowRun = z.object({
  id: z.number(),
  workflow_id: z.number(),
  event: z.string(),
  name: text,
  conclusion: z.string().nullable(),
});

export const workflowRunsReply = z
  .object({ workflow_runs: z.array(workflowRun) })
  .transform((reply) => reply.workflow_runs);

/** The newest run of each workflow, unless it passed. Its jobs, if any began, tell of a failure themselves. */
export function unfinishedRuns(runs: z.output<typeof workflowRun>[]): CiCheck[] {
  const newest = new Map(runs.toSorted((a, b) => a.id - b.id).map((run) => [`${run.workflow_id} ${run.event}`, run]));
  return [...newest.values()]
    .filter(({ conclusion }) => !['success', 'neutral', 'skipped'].includes(conclusion ?? ''))
    .map(({ id, name, conclusion }) => ({
      id: `run ${id}`,
      name: `workflow ${name}`,
      state: conclusion ? 'stopped' : 'pending',
      summary: '',
      hasLog: false,
    }));
}
