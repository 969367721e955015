import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Contract } from '../../../core/contract';
import { splitTerms } from '../../../core/drift/goal';
import type { Event } from '../../../core/events';
import { chooseReviewers } from '../../../core/models';
import { candidateOf } from '../../../core/progress';
import type { Configuration } from '../../../core/settings';
import type { Judgement, Round, Task } from '../../../core/state';
import { fenced } from '../../../core/text';
import type { ReviewFinding } from '../../../core/verification';
import { checksOutcome } from '../../../core/verification';
import type { ReviewSettings } from '../../../verify/request';
import { runSettings } from '../../../verify/run-settings';
import { verify } from '../../../verify/verify';
import type { Watcher } from '../../kernel/workflow';
import { describeChatWords } from '../brief';
import { keep } from '../git/commits';
import { recordReview } from '../usage';
import { commitMessage } from './commit-message';
import { caveatsOf, describeFindings } from './findings';
import { historyOf } from './history';
import { holdupOf } from './holdup';
import { readHunks, wantHunks } from './hunks';
import { hasMovedOn, outdated, readVerification, seatOf } from './round';

const AUDIT_OUTCOMES = { pass: 'pass', fail: 'fail', incomplete: 'did-not-run' } as const;

/** Runs the audit, the checks and the review on a round's snapshot. */
export async function judge(watcher: Watcher, task: Task, round: Round, signal: AbortSignal): Promise<Event[]> {
  const repo = watcher.repo(task);
  const { contractVersion } = task;
  if (
    !round.interim &&
    (round.reportedUnder < contractVersion || round.attempt > 0) &&
    (await hasMovedOn(watcher, task, round))
  )
    return outdated(task, round);
  const configuration = watcher.configuration();
  const folder = `round-${round.number}.${round.attempt}.${contractVersion}`;
  await mkdir(watcher.filesOf(task, folder), { recursive: true });
  const live = watcher.live(task);
  const { earlyRun } = live;
  live.earlyRun = undefined;
  const verification = await verify({
    earlyRun,
    repo,
    base: round.base,
    tree: round.snapshot,
    contract: contractToJudge(watcher, task, round),
    report: round.report,
    history: await historyOf(task, round, repo.env),
    run: runSettings(configuration, task),
    stage: 'round',
    preCommit: !round.interim,
    commitMessage: round.interim ? undefined : commitMessage(task, round, { tree: round.snapshot }, { checks: [] }),
    review: round.interim
      ? undefined
      : {
          ...reviewSettings(watcher, configuration, task, round),
          earlier: await commandsToRetry(watcher, task, round),
        },
    hunks: () => readHunks(watcher.filesOf(task, folder)),
    outputDir: watcher.filesOf(task, folder),
    signal,
    onChecked: round.interim ? undefined : (checked) => wantHunks(watcher, task, round, folder, checked),
    onProgress(step, soFar) {
      if (signal.aborted) return;
      if (soFar) live.soFar = { round: round.number, verification: soFar };
      watcher.showStep(task, step);
    },
  });
  signal.throwIfAborted();
  const { tree, audit, checks, review } = verification;
  if (tree !== round.snapshot) await keep(repo, task, `round-${round.number}-formatted`, tree);
  const file = join(folder, 'verification.json');
  await writeFileAtomic(watcher.filesOf(task, file), JSON.stringify(verification));
  live.soFar = undefined;
  const judgement = {
    tree,
    contractVersion,
    audit: AUDIT_OUTCOMES[audit.verdict],
    checks: checksOutcome(checks),
    review: review?.outcome ?? 'did-not-run',
    file,
    findings: describeFindings(verification),
    ...caveatsOf(verification),
    holdup: holdupOf(task, verification),
  };
  return [{ type: 'round.judged', task: task.id, round: round.number, judgement }];
}

export function reviewSettings(
  watcher: Watcher,
  configuration: Configuration,
  task: Task,
  round: Round,
): ReviewSettings {
  const { cli } = candidateOf(seatOf(task, round));
  return {
    candidates: chooseReviewers(configuration, cli, task.reviewers),
    onUsage: (reviewer, usage) => recordReview(watcher, task, reviewer, usage),
    instructions:
      [...(configuration.settings.reviewInstructions ?? []), ...repairing(task), ...objections(task, round)].join(
        '\n',
      ) || undefined,
  };
}

function repairing({ pullRequest }: Task): string[] {
  if (!pullRequest?.repair) return [];
  return [
    "The task's earlier work is in a pull request, and this change is to repair its failing CI. Fail it if it hides the failure instead of mending its cause: by bending or skipping a test, by acting otherwise under CI, or by making CI ask for less.",
  ];
}

/** So that handing in the same work again is no second draw. */
function objections(task: Task, round: Round): string[] {
  const before = lastObjection(task, round);
  if (!before) return [];
  return [
    `The last review of this task objected as follows. Pass it only if each point is fixed or is shown to be mistaken.\n${fenced(before.findings)}`,
  ];
}

/** The last verdict of a reviewer, if it was against the work. A round that never reached a review does not clear it. */
function lastObjection({ rounds }: Task, { number }: Round): Judgement | undefined {
  const last = rounds
    .slice(0, number - 1)
    .findLast(({ closed, judgement }) => closed === 'committed' || (judgement && judgement.review !== 'did-not-run'));
  return last?.closed !== 'committed' && last?.judgement?.review === 'fail' ? last.judgement : undefined;
}

async function commandsToRetry(watcher: Watcher, task: Task, round: Round): Promise<ReviewFinding[]> {
  const before = lastObjection(task, round);
  const { findings = [], retried = [] } = (before && (await readVerification(watcher, task, before)).review) ?? {};
  const isOpen = ({ reproduced, command }: ReviewFinding): boolean =>
    reproduced !== false && !findings.some((finding) => finding.command === command);
  return [...findings.filter(({ command }) => command), ...retried.filter(isOpen)];
}

export function contractToJudge(
  { repository }: Watcher,
  { contract, chatWords, worktree }: Task,
  { timeoutSeconds, interim }: Partial<Round> = {},
): Contract {
  const { topics } = splitTerms(contract.scope, (path) =>
    [worktree, repository.root].some((folder) => existsSync(join(folder, path))),
  );
  // No rule can tell which files a topic such as "auth" covers, so that is left to the reviewer.
  const byTopic = topics.length > 0;
  const additions = [
    ...(byTopic ? [`Keep to: ${contract.scope.join(', ')}`] : []),
    ...chatWords.filter(({ source }) => source === 'chat').map(describeChatWords),
  ];
  return {
    ...contract,
    goal: [contract.goal, ...additions].join('\n\n'),
    scope: byTopic ? [] : contract.scope,
    acceptance: interim ? [] : contract.acceptance,
    checks: contract.checks.map((check) => (timeoutSeconds ? { ...check, timeoutSeconds } : check)),
  };
}
