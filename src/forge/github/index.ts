import * as z from 'zod';
import {
  type Comment,
  type Forge,
  ForgeError,
  fullName,
  isSameProject,
  type Project,
  type Reviews,
  unlessGone,
} from '../forge';
import { type Connection, get, getText, list, send } from './api';
import * as replies from './replies';

const at = (project: Project, path = ''): string => `repos/${fullName(project)}${path}`;

/** Only `gh api` is used, as `gh pr edit` fails in the gh that Debian and Ubuntu ship. */
export function github(to: Connection): Forge {
  const comments = (project: Project, kind: Comment['kind'], path: string) =>
    list(to, project.host, at(project, path), replies.commentsReply(kind));
  return {
    project: (project) => get(to, project.host, at(project), replies.projectReply),

    branch: (project, name) =>
      get(to, project.host, at(project, `/branches/${encodeURIComponent(name)}`), replies.branchReply).catch(
        (error) => {
          if (error instanceof ForgeError && error.reason === 'not-found') return undefined;
          throw error;
        },
      ),

    async issue(issue) {
      const path = `/issues/${issue.number}`;
      const found = await get(to, issue.host, at(issue, path), replies.issueReply);
      return { ...found, comments: await comments(issue, 'comment', `${path}/comments`) };
    },

    pullRequest: (pull) => get(to, pull.host, at(pull, `/pulls/${pull.number}`), replies.pullReply),

    async findPullRequest(project, from, branch) {
      const path = at(project, `/pulls?state=open&head=${encodeURIComponent(`${from.owner}:${branch}`)}`);
      const open = await list(to, project.host, path, z.array(replies.pullReply));
      return open.find(({ head }) => head.branch === branch && isSameProject(from, head.project));
    },

    openPullRequest(project, { from, branch, ...rest }) {
      // An organisation may own both the repository and its fork.
      const fork = isSameProject(project, from) ? {} : { head_repo: from.name };
      const body = { ...rest, ...fork, head: `${from.owner}:${branch}` };
      return send(to, project.host, ['POST', at(project, '/pulls')], body, replies.pullReply);
    },

    editPullRequest: (pull, changes) =>
      send(to, pull.host, ['PATCH', at(pull, `/pulls/${pull.number}`)], changes, replies.pullReply),

    async reviews(pull) {
      const reviews = await comments(pull, 'review', `/pulls/${pull.number}/reviews`);
      const all = [
        ...reviews.filter(({ state }) => state !== 'PENDING'),
        ...(await comments(pull, 'line', `/pulls/${pull.number}/comments`)),
        ...(await comments(pull, 'comment', `/issues/${pull.number}/comments`)),
      ];
      return { verdict: verdictOf(reviews), comments: all.filter(({ body }) => body.trim()) };
    },

    checks: async (project, commit) => [
      ...(await list(to, project.host, at(project, `/commits/${commit}/check-runs`), replies.checkRunsReply)),
      ...(await list(to, project.host, at(project, `/commits/${commit}/status`), replies.statusesReply)),
      // A workflow that is queued, awaits approval or cannot start has no check run, and a bot's tick would pass for CI.
      ...(await list(to, project.host, at(project, `/actions/runs?head_sha=${commit}`), replies.workflowRunsReply).then(
        replies.unfinishedRuns,
        (error) => unlessGone(error) ?? [],
      )),
    ],

    log: (project, { id }) => getText(to, project.host, at(project, `/actions/jobs/${id}/logs`)),
  };
}

/** Each reviewer's last word counts, and a mere comment is none. */
function verdictOf(reviews: { author: string; state?: string }[]): Reviews['verdict'] {
  const rulings = reviews.filter(({ state }) => state !== 'COMMENTED' && state !== 'PENDING');
  const last = [...new Map(rulings.map(({ author, state }) => [author, state])).values()];
  if (last.includes('CHANGES_REQUESTED')) return 'changes-requested';
  return last.includes('APPROVED') ? 'approved' : undefined;
}
