import { mkdir } from 'node:fs/promises';
import type { Event } from '../../core/events';
import type { StopCondition, StopReason } from '../../core/loop';
import type { Task } from '../../core/state';
import type { Loop } from '../../core/state/loop';
import { git } from '../../system/git';
import { repositoryGit } from '../../verify/private-index';
import { verify } from '../../verify/verify';
import { describeFindings } from '../gate/findings';
import { historyOf } from '../gate/history';
import { contractToJudge, reviewSettings } from '../gate/judge';
import { requestedReport } from '../gate/report';
import { keep } from '../git/commits';
import { baseOf } from '../live';
import { runSettings } from '../run-settings';
import type { Watcher } from '../watcher';
import { checksStanding, turnBase, turnsOfIteration } from './standing';
import { successCriteria } from './state-file';

/** Judges the stop conditions once both agents have had their turn. No agent's word settles one. */
export async function endIteration(watcher: Watcher, task: Task, loop: Loop, signal: AbortSignal): Promise<Event[]> {
  const number = loop.iterations.length + 1;
  const { until, maxIterations, checkpointCommits, checkpointTags } = loop.settings;
  const turns = turnsOfIteration(loop, number);
  const isStill = (iteration: number): boolean =>
    iteration > loop.resumedAfter && turnsOfIteration(loop, iteration).every(({ changed }) => !changed);
  const site = watcher.site(task);
  if (checkpointCommits) await keep(site, task, `checkpoint-${number}`, turnBase(task, loop));
  if (checkpointTags)
    await git(repositoryGit(site), [
      'update-ref',
      `refs/tags/${task.branch}/iteration-${number}`,
      turnBase(task, loop),
    ]);

  const unavailable = turns.every(({ outcome }) => outcome === 'skipped');
  const checklist = until.includes('checklist-complete')
    ? await judgeChecklist(watcher, task, loop, signal)
    : undefined;
  const holds: Record<StopCondition, boolean> = {
    'tests-pass': checksStanding(loop) === 'pass',
    'checklist-complete': checklist?.complete === true,
    'clean-git': isStill(number) && !unavailable,
  };
  const reasons: [StopReason, boolean][] = [
    ['conditions-met', until.length > 0 && until.every((condition) => holds[condition])],
    ['unavailable', unavailable],
    ['max-iterations', number >= maxIterations],
    ['no-progress', isStill(number) && isStill(number - 1)],
  ];
  const reason = reasons.find(([, applies]) => applies)?.[0];
  const met = (Object.keys(holds) as StopCondition[]).filter((condition) => holds[condition]);
  const events: Event[] = [{ type: 'loop.iteration-ended', task: task.id, met, findings: checklist?.findings }];
  if (reason) events.push({ type: 'loop.stopped', task: task.id, reason });
  if (reason && reason !== 'unavailable') events.push({ type: 'verify.requested', task: task.id, by: 'watcher' });
  return events;
}

/** Complete when the person has ticked every item, or when an agent says so and an independent review agrees. */
async function judgeChecklist(
  watcher: Watcher,
  task: Task,
  loop: Loop,
  signal: AbortSignal,
): Promise<{ complete: boolean; findings?: string }> {
  const written = successCriteria(loop);
  if (written.length > 0 && written.every(({ ticked }) => ticked)) return { complete: true };
  const round = task.rounds.at(-1);
  const report = requestedReport(task);
  if (
    !round ||
    task.contract.acceptance.length === 0 ||
    !report.criteria?.length ||
    report.criteria.some(({ met }) => !met)
  )
    return { complete: false };

  const site = watcher.site(task);
  const configuration = watcher.configuration();
  const outputDir = watcher.filesOf(task, `checklist-${loop.iterations.length + 1}`);
  await mkdir(outputDir, { recursive: true });
  const verification = await verify({
    site,
    base: baseOf(task),
    tree: round.snapshot,
    contract: contractToJudge(watcher, task),
    report,
    history: await historyOf(task, round, site.env),
    run: runSettings(configuration),
    stage: 'round',
    preCommit: false,
    review: reviewSettings(configuration, task, round),
    outputDir,
    signal,
  });
  const complete = verification.audit.verdict === 'pass' && verification.review?.outcome === 'pass';
  return { complete, findings: describeFindings(verification) || undefined };
}
