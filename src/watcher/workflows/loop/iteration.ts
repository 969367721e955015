import { mkdir } from 'node:fs/promises';
import type { Event } from '../../../core/events';
import type { StopCondition, StopReason } from '../../../core/loop';
import { baseOf } from '../../../core/progress';
import type { Report } from '../../../core/report';
import type { Task } from '../../../core/state';
import { fenced, oneLine } from '../../../core/text';
import { checksOutcome, type Verification } from '../../../core/verification';
import { git } from '../../../system/git';
import { repositoryGit } from '../../../verify/private-index';
import { runSettings } from '../../../verify/run-settings';
import { verify } from '../../../verify/verify';
import type { Watcher } from '../../kernel/workflow';
import { keep } from '../../tasks/git/commits';
import { describeFindings } from '../../tasks/rounds/findings';
import { historyOf } from '../../tasks/rounds/history';
import { contractToJudge, reviewSettings } from '../../tasks/rounds/judge';
import { requestedReport } from '../../tasks/rounds/report';
import { reconcileChecklist } from './checklist';
import { checksStanding, turnBase, turnsOfIteration } from './standing';
import type { Loop } from './state';
import { successCriteria } from './state-file';

interface Judged {
  holds: boolean;
  /** What the next turns are told. */
  findings?: string;
}

/** Judges the stop conditions once both agents have had their turn. No agent's word settles one. */
export async function endIteration(watcher: Watcher, task: Task, loop: Loop, signal: AbortSignal): Promise<Event[]> {
  const number = loop.iterations.length + 1;
  const { until, maxIterations, checkpointCommits, checkpointTags } = loop.settings;
  const turns = turnsOfIteration(loop, number);
  const isStill = (iteration: number): boolean =>
    iteration > loop.resumedAfter && turnsOfIteration(loop, iteration).every(({ changed }) => !changed);
  const repo = watcher.repo(task);
  if (checkpointCommits) await keep(repo, task, `checkpoint-${number}`, turnBase(task, loop));
  if (checkpointTags)
    await git(repositoryGit(repo), [
      'update-ref',
      `refs/tags/${task.branch}/iteration-${number}`,
      turnBase(task, loop),
    ]);

  const unavailable = turns.every(({ outcome }) => outcome === 'skipped');
  const checklist = until.includes('checklist-complete')
    ? await judgeChecklist(watcher, task, loop, signal)
    : undefined;
  const tests = await judgeTests(watcher, task, loop, signal);
  // A loop that was cancelled meanwhile asks nothing of the gate.
  signal.throwIfAborted();
  const holds: Record<StopCondition, boolean> = {
    'tests-pass': tests.holds,
    'checklist-complete': checklist?.holds === true,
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
  const findings = checklist?.findings ?? tests.findings;
  const events: Event[] = [{ type: 'loop.iteration-ended', task: task.id, met, findings }];
  if (reason) events.push({ type: 'loop.stopped', task: task.id, reason });
  if (reason && reason !== 'unavailable') events.push({ type: 'verify.requested', task: task.id, by: 'watcher' });
  return events;
}

/** The turns' own runs settle it, unless none of them ran every check on the work as it stands. */
async function judgeTests(watcher: Watcher, task: Task, loop: Loop, signal: AbortSignal): Promise<Judged> {
  const standing = checksStanding(loop);
  const { checks } = task.contract;
  if (standing !== 'did-not-run' || checks.length === 0 || !loop.settings.until.includes('tests-pass'))
    return { holds: standing === 'pass' };
  // With no change, the checks are run only if they are said to pass.
  const report = { ...requestedReport(task), checks: checks.map(({ command }) => ({ command, passed: true })) };
  const verification = await verifyAll(watcher, task, loop, { report, signal });
  if (!verification) return { holds: false };
  const failed = verification.checks.filter(({ outcome }) => outcome === 'fail');
  return {
    holds: checksOutcome(verification.checks) === 'pass',
    findings:
      failed.map(({ command, outputTail }) => `${oneLine(command)} fails:\n${fenced(outputTail)}`).join('\n') ||
      undefined,
  };
}

/** Complete when the person has ticked every item, or when an agent says so and an independent review agrees. */
async function judgeChecklist(watcher: Watcher, task: Task, loop: Loop, signal: AbortSignal): Promise<Judged> {
  reconcileChecklist(watcher, task, loop);
  const written = successCriteria(loop);
  if (written.length > 0 && written.every(({ ticked }) => ticked)) return { holds: true };
  const report = requestedReport(task);
  const isClaimed = task.contract.acceptance.length > 0 && report.criteria?.every(({ met }) => met);
  const verification = isClaimed && (await verifyAll(watcher, task, loop, { report, signal, reviewed: true }));
  if (!verification) return { holds: false };
  return {
    holds: verification.audit.verdict === 'pass' && verification.review?.outcome === 'pass',
    findings: describeFindings(verification) || undefined,
  };
}

/** Verifies the work of all turns, as the last one left it. */
async function verifyAll(
  watcher: Watcher,
  task: Task,
  loop: Loop,
  { report, signal, reviewed }: { report: Report; signal: AbortSignal; reviewed?: boolean },
): Promise<Verification | undefined> {
  const round = task.rounds.at(-1);
  if (!round) return undefined;
  const repo = watcher.repo(task);
  const configuration = watcher.configuration();
  const outputDir = watcher.filesOf(task, `${reviewed ? 'checklist' : 'checks'}-${loop.iterations.length + 1}`);
  await mkdir(outputDir, { recursive: true });
  return verify({
    repo,
    base: baseOf(task),
    tree: round.snapshot,
    contract: contractToJudge(watcher, task),
    report,
    history: await historyOf(task, round, repo.env),
    run: runSettings(configuration, task),
    stage: 'round',
    preCommit: false,
    review: reviewed ? reviewSettings(watcher, configuration, task, round) : undefined,
    outputDir,
    signal,
  });
}
