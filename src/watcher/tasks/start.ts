import { existsSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { isAgentFile } from '../../core/agent-files';
import { PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import { limits } from '../../core/limits';
import { impliedGoal } from '../../core/material';
import type { NoteTopic } from '../../core/notes';
import { isFinished, isLanded, isMerged, isRetired } from '../../core/progress';
import { scopesOverlap } from '../../core/scope';
import { SETTINGS_FILE } from '../../core/settings';
import type { State, Task } from '../../core/state';
import { plural } from '../../core/text';
import type { Input, Started } from '../../protocol/operations';
import { type Plan, planTask } from '../../protocol/plan-task';
import { clashes } from '../../protocol/start/branch';
import { git, gitList } from '../../system/git';
import { publishable } from '../../verify/outgoing';
import type { RepoContext } from '../../verify/repo-context';
import { snapshot } from '../../verify/snapshot';
import type { Caller, Watcher } from '../kernel/workflow';
import { keepAttachments } from './attachments';
import { describeChecks } from './check-choice';
import { contractsFolder } from './contract-file';
import { changedPaths } from './git/worktree';
import { freeName, nameFor } from './name';

const NAMED_FILES = 5;
/** Untracked settings and instructions are not work left out: they reach the seat anyway. */
const isReadFromCheckout = (entry: string): boolean =>
  entry.startsWith('?? ') &&
  (isAgentFile(entry.split('/')[0]?.slice(3) ?? '') ||
    entry.endsWith(` ${SETTINGS_FILE}`) ||
    /^\?\? \w+_ROLE\.md$/.test(entry));

/** Events that a way of working adds to a new task, in place of its single seat. */
export type Staffing = (task: string, plan: Plan) => Event[];

export async function startTask(
  watcher: Watcher,
  input: Input<'start'>,
  caller: Caller,
  staffing?: Staffing,
  planned?: Plan,
): Promise<Started> {
  const repo = { ...watcher.repo(), env: caller.env };
  const context = { cwd: caller.checkout, env: caller.env };
  const [plan, dirty, refs] = await Promise.all([
    planned ?? planTask(repo, caller.checkout, input),
    gitList(context, ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty']),
    git(context, ['for-each-ref', '--format=%(refname)/', 'refs/pair-watch/']),
  ]);
  const included =
    input.includeChanges && dirty.length > 0 ? await includeChanges(repo, caller.checkout, plan) : plan.included;
  await mkdir(watcher.places.worktrees, { recursive: true });
  const worktrees = await realpath(watcher.places.worktrees);
  const name = nameFor(publishable(watcher.repo(), titleOf(plan)));

  // Nothing is awaited from here to the record, so two starts cannot take one name or overlapping scopes.
  watcher.configuration();
  const after = (input.after ?? []).map((id) => watcher.task(id).id);
  refuseIfCrowded(watcher.state, plan, after);
  const { candidates, source, notes, checkPlan, remark, branch, attachments, ...facts } = plan;
  const holder = branch.name && holderOf(watcher.state, branch.name);
  if (holder)
    throw new PairWatchError('input', `Task ${holder.id} has the branch ${holder.branch}.`, 'Choose another name.');
  const tasksBranches = [...watcher.state.tasks.values()].flatMap((task) =>
    task.life === 'abandoned' ? [] : task.branch,
  );
  const taken = (id: string): boolean =>
    (watcher.state.tasks.has(id) && watcher.state.tasks.get(id)?.life !== 'abandoned') ||
    /^s\d+$/.test(id) ||
    refs.includes(`refs/pair-watch/${id}/`) ||
    (!branch.name && [...branch.existing, ...tasksBranches].some((each) => isAtOrBelow(each, branch.prefix + id))) ||
    [contractsFolder(watcher.repository), worktrees].some((folder) => existsSync(join(folder, id)));
  const id = freeName(name, taken);
  const seats = staffing?.(id, plan) ?? [
    { type: 'seat.added', task: id, seat: nextSeatId(watcher.state), candidates, source },
  ];
  const checks = describeChecks(plan.contract.checks, checkPlan, remark);
  if (checks) notes.checks = checks;
  const leftOut = dirty.filter((entry) => !isReadFromCheckout(entry)).map((entry) => entry.slice(3));
  if (leftOut.length > 0 && !included) notes.dirty = leftOutNote(leftOut, caller);
  watcher.store.record(
    {
      type: 'task.created',
      task: id,
      by: caller.name,
      ...facts,
      branch: branch.name ?? branch.prefix + id,
      attachments: keepAttachments(watcher.repository, id, attachments),
      worktree: join(worktrees, id),
      included,
      after,
    },
    { type: 'checks.planned', task: id, plan: checkPlan },
    ...Object.entries(notes).map(
      ([topic, note]): Event => ({ type: 'task.noted', task: id, topic: topic as NoteTopic, note }),
    ),
    ...seats,
  );
  const task = watcher.task(id);
  watcher.live(task).env = caller.env;
  await watcher.store.until(() => task.life === 'abandoned' || isLaunched(watcher.state, task));
  if (task.launchError) throw PairWatchError.from(task.launchError);
  return {
    task: id,
    seat: task.seats[0]?.id ?? '',
    branch: task.branch,
    worktree: task.worktree,
    checks: task.notes.get('checks'),
    notes: [...task.notes].flatMap(([topic, note]) => (topic === 'checks' ? [] : note)),
  };
}

/** What the task is named after. */
function titleOf(plan: Plan): string {
  const { contract, issue, origin } = plan;
  if (contract.goal !== impliedGoal(plan)) return contract.goal;
  return issue ? `${issue.number} ${issue.title}` : (origin?.pullRequest?.branch ?? origin?.name ?? '');
}

/** A task that waits has no branch yet, and a retired one may get its own back. */
function holderOf({ tasks }: State, branch: string): Task | undefined {
  return [...tasks.values()].find((task) => task.life !== 'abandoned' && clashes(task.branch, branch));
}

function isAtOrBelow(branch: string, wanted: string): boolean {
  return branch.length >= wanted.length && clashes(branch, wanted);
}

export function nextSeatId(state: State, offset = 0): string {
  return `s${state.seats.size + 1 + offset}`;
}

/** The tasks that must land before this one starts. */
export function awaitedTasks(state: State, task: Task): Task[] {
  const others = task.released ? [] : task.after.flatMap((id) => state.tasks.get(id) ?? []);
  return others.filter((other) => !(other.commit ? isMerged(other) : isFinished(other)));
}

function isLaunched(state: State, task: Task): boolean {
  if (task.openDecisions.size > 0 || isRetired(task)) return true;
  if (task.life === 'new') return awaitedTasks(state, task).length > 0;
  return task.life === 'open' && task.seats.every(({ ready, process }) => ready || process === 'gone');
}

function refuseIfCrowded(state: State, { contract: { scope } }: Plan, after: string[]): void {
  const active = [...state.tasks.values()].filter((task) => !isRetired(task));
  if (active.flatMap(({ seats }) => seats).length >= limits.liveSeats) {
    throw new PairWatchError(
      'refused',
      `This repository already has ${limits.liveSeats} seats.`,
      'Retire a task first.',
    );
  }
  const rival = active.find(
    (task) =>
      scope.length > 0 &&
      task.contract.scope.length > 0 &&
      !after.includes(task.id) &&
      !(isFinished(task) && (!task.commit || isLanded(task))) &&
      scopesOverlap(scope, task.contract.scope),
  );
  if (!rival) return;
  const message = `The scope ${scope.join(', ')} overlaps that of task ${rival.id} (${rival.contract.scope.join(', ')}).`;
  throw new PairWatchError('input', message, `Narrow it, or wait for that task with --after ${rival.id}.`);
}

async function includeChanges(repo: RepoContext, checkout: string, plan: Plan): Promise<Task['included']> {
  const baseCommit = plan.origin?.commit ?? plan.baseCommit;
  if ((await git({ cwd: checkout, env: repo.env }, ['rev-parse', 'HEAD'])) !== baseCommit) {
    throw new PairWatchError(
      'input',
      'Uncommitted changes can be included only when the base is the current commit.',
      'Leave out --base or --include-changes.',
    );
  }
  const tree = await snapshot(repo, checkout, { head: baseCommit });
  return { tree, paths: await changedPaths(repo, baseCommit, tree) };
}

function leftOutNote(paths: string[], { name }: Caller): string {
  const more = paths.length > NAMED_FILES ? `, and ${paths.length - NAMED_FILES} more` : '';
  return `Left out: ${plural(paths.length, 'uncommitted change')} (${paths.slice(0, NAMED_FILES).join(', ')}${more}). ${name === 'editor' ? 'An option of Start Task' : '--include-changes'} takes them along.`;
}
