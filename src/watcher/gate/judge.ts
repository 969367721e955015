import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Contract } from '../../core/contract';
import { splitTerms } from '../../core/drift/goal';
import type { Event } from '../../core/events';
import { chooseReviewers } from '../../core/models';
import { candidateOf } from '../../core/progress';
import type { Configuration } from '../../core/settings';
import type { Judgement, Round, Seat, Task } from '../../core/state';
import { fenced } from '../../core/text';
import { checksOutcome, type ReviewFinding, type Verification } from '../../core/verification';
import type { ReviewSettings } from '../../verify/request';
import { snapshot } from '../../verify/snapshot';
import { verify } from '../../verify/verify';
import { keep } from '../git/commits';
import { describeChatWords } from '../launch/brief';
import { runSettings } from '../run-settings';
import type { Watcher } from '../watcher';
import { commitMessage } from './commit-message';
import { caveatsOf, describeFindings } from './findings';
import { historyOf } from './history';
import { holdupOf } from './holdup';
import { readHunks, wantHunks } from './hunks';

const AUDIT_OUTCOMES = { pass: 'pass', fail: 'fail', incomplete: 'did-not-run' } as const;

/** Runs the audit, the checks and the review on a round's snapshot. */
export async function judge(watcher: Watcher, task: Task, round: Round, signal: AbortSignal): Promise<Event[]> {
  const site = watcher.site(task);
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
  const verification = await verify({
    site,
    base: round.base,
    tree: round.snapshot,
    contract: contractToJudge(watcher, task, round),
    report: round.report,
    history: await historyOf(task, round, site.env),
    run: runSettings(configuration, task),
    stage: 'round',
    preCommit: !round.interim,
    commitMessage: round.interim ? undefined : commitMessage(task, round, { tree: round.snapshot }, { checks: [] }),
    review: round.interim
      ? undefined
      : { ...reviewSettings(configuration, task, round), earlier: await commandsToRetry(watcher, task, round) },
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
  if (tree !== round.snapshot) await keep(site, task, `round-${round.number}-formatted`, tree);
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

export function reviewSettings(configuration: Configuration, task: Task, round: Round): ReviewSettings {
  const { cli } = candidateOf(seatOf(task, round));
  return {
    candidates: chooseReviewers(configuration, cli, task.reviewers),
    instructions:
      [...(configuration.settings.reviewInstructions ?? []), ...objections(task, round)].join('\n') || undefined,
  };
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

/** The seat that answers for a round: the one that reported it, or else the last that reported at all. */
export function seatOf(task: Task, round: Round): Seat {
  const id = round.seat ?? task.rounds.findLast(({ seat }) => seat)?.seat;
  const seat = task.seats.find((each) => each.id === id) ?? task.seats[0];
  if (!seat) throw new Error(`Task ${task.id} has no seat.`);
  return seat;
}

export async function readVerification(watcher: Watcher, task: Task, { file }: Judgement): Promise<Verification> {
  const path = watcher.filesOf(task, file);
  return { ...JSON.parse(await readFile(path, 'utf8')), hunks: await readHunks(dirname(path)) };
}

/** The worktree is no longer what the report was about. */
export async function hasMovedOn(watcher: Watcher, task: Task, round: Round): Promise<boolean> {
  return (await snapshot(watcher.site(task), task.worktree, { head: round.base })) !== round.snapshot;
}

export function outdated(task: Task, round: Round): Event[] {
  return [{ type: 'round.outdated', task: task.id, round: round.number }];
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
    ...chatWords.map(describeChatWords),
  ];
  return {
    ...contract,
    goal: [contract.goal, ...additions].join('\n\n'),
    scope: byTopic ? [] : contract.scope,
    acceptance: interim ? [] : contract.acceptance,
    checks: contract.checks.map((check) => (timeoutSeconds ? { ...check, timeoutSeconds } : check)),
  };
}
