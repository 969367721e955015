import { closingOnly, namedIssues } from '../../../../core/closing';
import { PairWatchError } from '../../../../core/errors';
import type { Event } from '../../../../core/events';
import type { LandingRequest, Task } from '../../../../core/state';
import { plural } from '../../../../core/text';
import {
  baseRemote,
  type Forge,
  fullName,
  isSameProject,
  type Project,
  type PullRequest,
  parseReference,
  pushRemote,
} from '../../../../forge';
import { git, isAncestor, resolveRevision } from '../../../../system/git';
import { listBranches, readLog } from '../../../../system/git-reads';
import { publishable } from '../../../../verify/outgoing';
import { repositoryGit } from '../../../../verify/private-index';
import type { RepoContext } from '../../../../verify/repo-context';
import type { Watcher } from '../../../kernel/workflow';
import { fetchCommit, forgeOf, pullRequestOf, remoteFor } from '../../../tasks/forge';
import { droppedBase, droppedChanges, treeOf } from '../../../tasks/git/commits';
import { receiptsOf } from '../../../tasks/rounds/receipts';
import { checkLanding } from '../checks';
import { isFormerBaseLanded, missingBase } from '../onto';
import { titleOf } from './agent-text';
import { firstDescription, hasEvidence, updatedDescription, type Work } from './description';
import { type Destination, push } from './push';
import { readTemplate } from './template';

interface Target {
  /** The repository that is asked to pull. */
  project: Project;
  base: string;
  head: Destination;
  open?: PullRequest;
}

/** Pushes the gated commit and nothing else, then opens the branch's pull request or updates it. */
export async function openPullRequest(
  watcher: Watcher,
  task: Task,
  { commit, by, draft = false }: LandingRequest,
  signal: AbortSignal,
): Promise<Event[]> {
  const [repo, forge] = [watcher.repo(), forgeOf(watcher, signal)];
  const context = repositoryGit(repo);
  if (!task.formerBase) await refuseToPublishDropped(repo, task);
  const { project, base, head, open } = await targetOf(repo, forge, task);
  if (!open && by === 'watcher')
    throw new PairWatchError('refused', 'The repair was not pushed, as the pull request is no longer open.');
  const tip = (await forge.branch(project, base))?.commit;
  if (!tip)
    return [
      missingBase(task, `${fullName(project)} has no branch ${base}.`, (await forge.project(project)).defaultBranch),
    ];
  if (await showsOtherWork(repo, task, commit, project, tip)) return mergeBaseFirst(task, project, base, tip);
  const tree = await treeOf(repo, commit);
  const refused = await checkLanding(watcher, task, { base: task.baseCommit, tree, onlyLandChecks: true }, signal);
  if (refused) return refused;

  watcher.showStep(task, `Pushing to ${fullName(head.project)}`);
  if (!open || !(await isAncestor(context, commit, open.head.commit)))
    await push(context, forge, task, commit, head, signal);
  const work = await workOf(watcher, task, commit);
  const ended = { type: 'land.ended', task: task.id, followed: true } as const;
  if (open) {
    await describeAgain(forge, task, work, open, base);
    return [{ ...ended, pullRequest: open.url }];
  }
  const title = titleOf(work.clean(await firstSubject(repo, task, work.receipts[0]?.commit ?? commit)));
  const body = firstDescription(work, await readTemplate(context, task.baseCommit), closingLine(task, project));
  const { url } = await forge.openPullRequest(project, {
    from: head.project,
    branch: head.branch,
    base,
    title,
    body,
    draft,
  });
  return [{ ...ended, pullRequest: url }, await unpushedBaseNote(repo, task, tip)];
}

/** Work that was taken over is named by its own first commit, and not by the gate's on top of it. */
export async function firstSubject(repo: RepoContext, task: Task, gated: string): Promise<string> {
  const { origin, baseCommit, landings } = task;
  const log = (...args: string[]) => readLog(repositoryGit(repo), args);
  const isTakenOver = origin && !landings.some(({ mergedAs }) => mergedAs);
  const taken = isTakenOver ? await log('--no-merges', `${baseCommit}..${origin.commit}`) : [];
  const first = taken.at(-1) ?? (await log('--max-count=1', gated))[0];
  return first?.message.split('\n')[0] || task.id;
}

/** The task's own pull request while it is open, wherever that comes from. */
async function targetOf(repo: RepoContext, forge: Forge, task: Task): Promise<Target> {
  const context = repositoryGit(repo);
  const { baseBranch, branch, pullRequest } = task;
  const known = pullRequest && (await forge.pullRequest(pullRequestOf(task)));
  if (known?.state === 'open' && known.head.project) {
    const from = known.head.project;
    const head = { remote: await remoteFor(context, from), project: from, branch: known.head.branch };
    const base = (pullRequest?.wantsBase && baseBranch) || known.base.branch;
    return { project: pullRequestOf(task), base, head, open: known };
  }
  const { project } = await baseRemote(context, baseBranch);
  const { name: remote, project: pushedTo } = await pushRemote(context, branch, baseBranch);
  // The forge knows the new name of a repository that has moved.
  const from = await forge.project(pushedTo);
  if (isSameProject(from, project) && branch === from.defaultBranch)
    throw new PairWatchError(
      'refused',
      `A push to ${branch} would land the work with no pull request.`,
      'Merge it instead.',
    );
  const open = await forge.findPullRequest(project, from, branch);
  const base = open?.base.branch ?? baseBranch ?? (await forge.project(project)).defaultBranch;
  return { project, base, head: { remote, project: from, branch }, open };
}

/** A base that was replaced, or an earlier pull request that was squashed, would appear as part of this one. */
async function showsOtherWork(
  repo: RepoContext,
  task: Task,
  commit: string,
  project: Project,
  tip: string,
): Promise<boolean> {
  const context = repositoryGit(repo);
  const earlier = task.landings.findLast(({ mergedAs }) => mergedAs);
  if (!task.formerBase && !earlier) return false;
  await fetchCommit(repo, task, project, tip);
  if (task.formerBase) {
    if (!(await isFormerBaseLanded(repo, task, tip))) await refuseToPublishDropped(repo, task, tip);
    if (await droppedChanges(repo, task, commit, tip)) return true;
  }
  if (!earlier?.mergedAs || (await isAncestor(context, earlier.commit, tip))) return false;
  return !(await isAncestor(context, earlier.mergedAs, commit));
}

function mergeBaseFirst({ id }: Task, project: Project, name: string, commit: string): Event[] {
  const message = `Nothing was pushed yet: against ${name}, the pull request would show more than the task's own changes.`;
  const hint = `${name} is being merged into the worktree. Land again once that is committed.`;
  return [
    { type: 'land.ended', task: id, error: { kind: 'failed', message, hint } },
    { type: 'update.requested', task: id, by: 'watcher', source: { name, commit, project, isBase: true } },
  ];
}

async function refuseToPublishDropped(repo: RepoContext, task: Task, baseTip?: string): Promise<void> {
  const context = repositoryGit(repo);
  const tip = baseTip ?? (task.baseBranch && (await resolveRevision(context, `refs/heads/${task.baseBranch}`)));
  const dropped = tip && (await droppedBase(repo, task, tip));
  if (!dropped || (await listBranches(context, ['-r', '--contains', dropped])).names.length > 0) return;
  if (task.pullRequest && (await isAncestor(context, dropped, task.pullRequest.pushed))) return;
  throw new PairWatchError(
    'refused',
    `${task.baseBranch} lacks ${dropped.slice(0, 7)}, on which the task was begun, and a push would publish it.`,
    `Land it as a squash, or rebase ${task.branch} and push it yourself.`,
  );
}

async function workOf(watcher: Watcher, task: Task, commit: string): Promise<Work> {
  const repo = watcher.repo();
  const { HOME } = repo.env;
  const clean = (text: string): string => {
    const relative = text.replaceAll(`${task.worktree}/`, '').replaceAll(task.worktree, '.');
    return closingOnly(namedIssues(task), publishable(repo, HOME ? relative.replaceAll(`${HOME}/`, '~/') : relative));
  };
  // What an earlier pull request has merged is no part of this one.
  const merged = task.landings.findLast((each) => each.mergedAs && each.commit !== commit)?.commit;
  const rounds = task.rounds.slice(task.rounds.findIndex(({ built }) => built && built.commit === merged) + 1);
  const receipts = (await receiptsOf(watcher, task)).filter((each) =>
    rounds.some(({ built }) => built?.commit === each.commit),
  );
  return { goal: task.contract.goal, commit, rounds, receipts, clean };
}

async function describeAgain(forge: Forge, task: Task, work: Work, { url }: PullRequest, base: string): Promise<void> {
  const reference = parseReference(url) ?? pullRequestOf(task);
  // People may have edited it while the checks and the push ran.
  const now = await forge.pullRequest(reference);
  const own = task.pullRequest?.url === url ? task.pullRequest : undefined;
  // Whoever deleted the evidence wants the description left alone.
  const body = own?.followed && !hasEvidence(now.body) ? now.body : updatedDescription(work, now.body, own?.pushed);
  const changes = { ...(body !== now.body && { body }), ...(base !== now.base.branch && { base }) };
  if (Object.keys(changes).length > 0) await forge.editPullRequest(reference, changes);
}

function closingLine({ issue }: Task, project: Project): string | undefined {
  const reference = issue && parseReference(issue.url);
  return reference && `Closes ${isSameProject(project, reference) ? '' : fullName(reference)}#${reference.number}`;
}

async function unpushedBaseNote(repo: RepoContext, task: Task, tip: string): Promise<Event> {
  const range = ['--ignore-missing', task.baseCommit, '--not', '--remotes', tip];
  const count = Number(await git(repositoryGit(repo), ['rev-list', '--count', ...range]));
  const note = `The pull request also holds ${plural(count, 'commit')} of ${task.baseBranch ?? 'the base'} that you had not pushed.`;
  return { type: 'task.noted', task: task.id, topic: 'unpushed base', note: count > 0 ? note : undefined };
}
