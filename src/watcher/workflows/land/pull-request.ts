import { execa } from 'execa';
import * as z from 'zod';
import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import { renderReceipt } from '../../../core/receipt';
import type { Task } from '../../../core/state';
import { oneLine } from '../../../core/text';
import { resolveRevision, tryGit } from '../../../system/git';
import { listBranches, listRemotes, readLog } from '../../../system/git-reads';
import { publishable } from '../../../verify/outgoing';
import { repositoryGit } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import type { Watcher } from '../../kernel/workflow';
import { droppedBase, treeOf } from '../../tasks/git/commits';
import { receiptsOf } from '../../tasks/rounds/receipts';
import { checkLanding } from './checks';

const NETWORK_TIMEOUT_MS = 300_000;
/** GitHub refuses a longer body. */
const LONGEST_BODY = 65_000;

/** Pushes the gated commit and nothing else, then opens the branch's pull request or updates it. */
export async function openPullRequest(
  watcher: Watcher,
  task: Task,
  commit: string,
  signal: AbortSignal,
): Promise<Event[]> {
  const repo = watcher.repo();
  const context = repositoryGit(repo);
  await refuseToPublishDropped(repo, task);
  const remote = await remoteOf(repo, task);
  const [open] = z
    .array(z.object({ url: z.string() }))
    .parse(
      JSON.parse(await gh(repo, ['pr', 'list', '--head', task.branch, '--state', 'open', '--json', 'url'], { signal })),
    );
  const refused = await checkLanding(
    watcher,
    task,
    { base: task.baseCommit, tree: await treeOf(repo, commit), onlyLandChecks: true },
    signal,
  );
  if (refused) return refused;
  watcher.showStep(task, `Pushing to ${remote}`);
  const push = ['push', '--porcelain', '--no-follow-tags', remote, `${commit}:refs/heads/${task.branch}`];
  const { exitCode, stdout, stderr } = await tryGit(context, push, { signal, timeoutMs: NETWORK_TIMEOUT_MS });
  if (exitCode !== 0) {
    // The porcelain format marks a ref that is not a fast-forward so, and one that a hook refused as "remote rejected".
    const hint = /^!\t.*\t\[rejected\]/m.test(stdout.toString())
      ? `${remote} has commits on ${task.branch} that the task lacks. Pull them in ${task.worktree}, run pair-watch verify ${task.id}, and land again.`
      : 'Put that right and land again; the review still stands.';
    throw new PairWatchError('failed', `git push failed: ${stderr}`, hint);
  }

  const receipts = await receiptsOf(watcher, task);
  const whole = receipts.map(renderReceipt).join('\n\n---\n\n');
  const input =
    whole.length > LONGEST_BODY
      ? `${whole.slice(0, LONGEST_BODY)}\n\nCut to fit. \`pair-watch log\` has the whole receipt.`
      : whole;
  const [first] = await readLog(context, ['--max-count=1', receipts[0]?.commit ?? commit]);
  const title = first?.message.split('\n')[0] ?? task.id;
  const create = [
    'create',
    '--head',
    task.branch,
    ...(task.baseBranch ? ['--base', task.baseBranch] : []),
    `--title=${publishable(repo, title)}`,
  ];
  const output = await gh(repo, ['pr', ...(open ? ['edit', open.url] : create), '--body-file', '-'], { input, signal });
  return [{ type: 'land.ended', task: task.id, pullRequest: open?.url ?? output.trim().split('\n').at(-1) }];
}

async function refuseToPublishDropped(repo: RepoContext, task: Task): Promise<void> {
  const context = repositoryGit(repo);
  const tip = task.baseBranch && (await resolveRevision(context, `refs/heads/${task.baseBranch}`));
  const dropped = tip && (await droppedBase(repo, task, tip));
  if (!dropped || (await listBranches(context, ['-r', '--contains', dropped])).names.length > 0) return;
  throw new PairWatchError(
    'refused',
    `${task.baseBranch} was rewritten under the task, and a push would publish ${dropped.slice(0, 7)}.`,
    `Land it as a squash, or rebase ${task.branch} and push it yourself.`,
  );
}

const commentSchema = z.object({
  body: z.string().nullable(),
  path: z.string().optional(),
  line: z.number().nullish(),
  user: z.object({ login: z.string() }).nullable(),
});

/** The pull request's review comments, one line each. */
export async function reviewComments(repo: RepoContext, url: string): Promise<string[]> {
  const [, host = '', repository, number] = /^https?:\/\/([^/]+)\/([^/]+\/[^/]+)\/pull\/(\d+)/.exec(url) ?? [];
  const lists = await Promise.all(
    ['reviews', 'comments'].map((kind) =>
      gh(repo, ['api', '--hostname', host, '--paginate', '--jq', '.[]', `repos/${repository}/pulls/${number}/${kind}`]),
    ),
  );
  return lists
    .flatMap((lines) => lines.split('\n').filter(Boolean))
    .map((line) => commentSchema.parse(JSON.parse(line)))
    .flatMap(({ body, path, line, user }) =>
      body
        ? [`${user?.login ?? 'someone'}${path ? ` on ${path}${line ? `:${line}` : ''}` : ''}: ${oneLine(body, 2000)}`]
        : [],
    );
}

async function remoteOf(repo: RepoContext, { baseBranch }: Task): Promise<string> {
  const context = repositoryGit(repo);
  const remotes = await listRemotes(context);
  const keys = [`branch.${baseBranch}.pushRemote`, 'remote.pushDefault', `branch.${baseBranch}.remote`];
  const configured = await Promise.all(
    keys.map(async (key) => (await tryGit(context, ['config', key])).stdout.toString().trim()),
  );
  const remote = [...configured, 'origin', ...remotes].find((name) => remotes.includes(name));
  if (remote) return remote;
  throw new PairWatchError(
    'prerequisite',
    'This repository has no remote.',
    'Add one with git remote add, or merge instead.',
  );
}

async function gh(
  repo: RepoContext,
  args: string[],
  { input = '', signal }: { input?: string; signal?: AbortSignal } = {},
): Promise<string> {
  const { repository, env } = repo;
  const result = await execa('gh', args, {
    cwd: repository.root,
    env: { ...env, GH_PROMPT_DISABLED: '1' },
    extendEnv: false,
    input: publishable(repo, input),
    cancelSignal: signal,
    timeout: NETWORK_TIMEOUT_MS,
    reject: false,
  });
  if (result.code === 'ENOENT')
    throw new PairWatchError('prerequisite', 'The GitHub CLI (gh) was not found.', 'Install it and run gh auth login.');
  if (result.failed)
    throw new PairWatchError(
      'failed',
      `gh ${args[0]} failed: ${result.stderr || result.shortMessage}`,
      'Put that right and try again; the review still stands.',
    );
  return result.stdout;
}
