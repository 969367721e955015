import { posix } from 'node:path';
import type { EventOf } from '../../../core/events';
import { baseOf, mergedName } from '../../../core/progress';
import type { Report } from '../../../core/report';
import type { Task } from '../../../core/state';
import { oneLine } from '../../../core/text';
import { gitList } from '../../../system/git';
import { assertStillEncrypted } from '../../../verify/git-crypt';
import { repositoryGit } from '../../../verify/private-index';
import type { RepoContext } from '../../../verify/repo-context';
import { snapshot } from '../../../verify/snapshot';
import type { Watcher } from '../../kernel/workflow';
import { takeEdits } from '../contract-edits';
import { branchTip, keep, treeOf } from '../git/commits';
import { changedPaths } from '../git/worktree';

/** Snapshots the worktree and ties a report to it. */
export async function takeReport(
  watcher: Watcher,
  task: Task,
  report: Report,
  base = baseOf(task),
): Promise<EventOf<'report.received'>> {
  const repo = watcher.repo(task);
  takeEdits(watcher, task);
  const [tree, baseTree, tip] = await Promise.all([
    snapshot(repo, task.worktree, { head: base }),
    treeOf(repo, base),
    branchTip(repo, task),
  ]);
  await assertStillEncrypted(repo, base, tree);
  await keep(repo, task, `round-${task.rounds.length + 1}`, tree);
  watcher.live(task).tree = tree;
  const own = task.folder ? withPathsFromTop(report, task.folder, await changedPaths(repo, base, tree)) : report;
  const whole = task.mergedBase ? await withCommittedWork(repo, task, own, base, tree) : own;
  return { type: 'report.received', task: task.id, report: whole, snapshot: tree, base, tip, empty: tree === baseTree };
}

/** A seat that works in a subfolder may well name its files from there. */
export function withPathsFromTop(report: Report, folder: string, changed: string[]): Report {
  const isChanged = (entry: string): boolean => changed.some((path) => `${path}/`.startsWith(posix.join(entry, '/')));
  const fromTop = (entry: string): string => [entry, posix.join(folder, entry)].find(isChanged) ?? entry;
  return { ...report, files: report.files?.map(fromTop) };
}

/** One report for the seats that share a worktree. What a seat that did not report has changed is not held against the others. */
export async function takeHeldReports(watcher: Watcher, task: Task): Promise<EventOf<'report.received'>> {
  const reports = task.heldReports.map(({ report }) => report);
  const seat = task.heldReports.at(-1)?.seat;
  const all = <Item>(list: (report: Report) => Item[] | undefined): Item[] =>
    reports.flatMap((report) => list(report) ?? []);
  const taken = await takeReport(watcher, task, {
    summary: all(({ summary }) => [summary]).join('\n\n'),
    files: all(({ files }) => files),
    checks: all(({ checks }) => checks),
    criteria: all(({ criteria }) => criteria),
    testChanges: all(({ testChanges }) => testChanges),
    commitMessage: jointMessage(reports),
  });
  const others =
    reports.length < task.seats.length ? await changedPaths(watcher.repo(task), taken.base, taken.snapshot) : [];
  return {
    ...taken,
    seat,
    report: { ...taken.report, files: [...new Set([...(taken.report.files ?? []), ...others])] },
  };
}

/** The commit holds every seat's work, so its message has the words of each. */
export function jointMessage(reports: Report[]): string | undefined {
  const messages = [...new Set(reports.map(({ commitMessage, summary }) => (commitMessage || summary).trim()))];
  if (messages.length < 2 || !reports.some(({ commitMessage }) => commitMessage))
    return reports.findLast(({ commitMessage }) => commitMessage)?.commitMessage;
  return [oneLine(messages.map((message) => message.split('\n', 1)[0]).join('; '), 72), ...messages].join('\n\n');
}

/** A verification that the person or the watcher asks for claims nothing, but keeps what the seats had disclosed. */
export function requestedReport(task: Task): Report {
  const pending = task.rounds
    .slice(task.rounds.findLastIndex(({ closed }) => closed === 'committed') + 1)
    .map(({ report }) => report);
  if (task.mergedBase && task.updates > 0 && pending.length === 0) {
    return { summary: 'The base was merged in.', commitMessage: `Merge ${mergedName(task)} into ${task.branch}` };
  }
  return {
    summary: 'The work is verified as it stands.',
    criteria: pending.findLast(({ criteria }) => criteria?.length)?.criteria,
    testChanges: [...new Set(pending.flatMap(({ testChanges = [] }) => testChanges))],
    commitMessage: task.unattended ? undefined : pending.at(-1)?.commitMessage,
  };
}

/** Against a merged base, the diff holds the task's earlier commits again, and lacks what the merge brought in. Neither is the seat's to get right. */
async function withCommittedWork(
  repo: RepoContext,
  task: Task,
  report: Report,
  base: string,
  tree: string,
): Promise<Report> {
  const [inDiff, sinceHead, committed] = await Promise.all([
    changedPaths(repo, base, tree).then((paths) => new Set(paths)),
    changedPaths(repo, task.head, tree).then((paths) => new Set(paths)),
    gitList(repositoryGit(repo), ['diff', '-z', '--name-only', '--no-renames', `${base}...${task.head}`]),
  ]);
  const listed = report.files?.filter((path) => inDiff.has(path) || !sinceHead.has(path));
  const earlier = task.rounds.filter(({ closed }) => closed === 'committed').map((round) => round.report);
  return {
    ...report,
    files: listed && [...new Set([...listed, ...committed.filter((path) => inDiff.has(path))])],
    criteria: report.criteria ?? earlier.at(-1)?.criteria,
    testChanges: [...earlier, report].flatMap(({ testChanges = [] }) => testChanges),
  };
}
