import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { agents } from '../../agents';
import type { HeadlessTools } from '../../agents/agent';
import { type Candidate, fallbackCauses, formatCandidate, type ModelFailure } from '../../core/candidate';
import { describeError } from '../../core/errors';
import type { Review, ReviewFinding } from '../../core/verification';
import { findCli } from '../../system/cli-paths';
import { privatePaths } from '../confinement';
import { answerJsonSchema, judge, mergeRulings, noVerdict, type ReviewResult } from './answer';
import { Experiments } from './experiments';
import { openStatements } from './facts';
import { type DiffPart, diffParts } from './parts';
import { reviewPrompt, type Setting } from './prompt';
import type { ReviewRequest } from './request';
import { withTools } from './tools';
import { type Workspace, withWorkspace } from './workspace';

type Attempt = ReviewResult & { failure?: ModelFailure };

const PART_TIMEOUT_MS = 20 * 60 * 1000;
const PARTS_AT_ONCE = 3;

/** An independent verdict on a tree. Whatever keeps it from one is did-not-run; it throws only when aborted. */
export async function review(request: ReviewRequest): Promise<Review> {
  const { repo, base, tree, settings, outputDir, signal } = request;
  const candidates = settings.candidates.filter(({ cli }) => findCli(cli, repo.env));
  const skipped: Review['skipped'] = [];
  let reviewer = [...candidates, ...settings.candidates].map(formatCandidate)[0] ?? 'none';
  const experiments = new Experiments(request);
  let retried: ReviewFinding[] = [];

  async function askInOrder(workspace: Workspace): Promise<ReviewResult> {
    const parts = await diffParts(workspace.git, base, tree);
    if (parts.length === 0) return noVerdict('There is no change to review.');
    await mkdir(outputDir, { recursive: true });
    retried = await experiments.reproduce(settings.earlier ?? []);
    const setting = { ...workspace, retried, mayExperiment: experiments.arePossible };
    for (const candidate of new Map(candidates.map((each) => [formatCandidate(each), each])).values()) {
      reviewer = formatCandidate(candidate);
      const { failure, ...judgement } = await askAboutAll(parts, (part) =>
        withTools(request, (tools) => askAboutPart(request, { ...setting, tools }, candidate, parts, part)),
      );
      if (!failure || !fallbackCauses.some((cause) => cause === failure.cause)) return judgement;
      skipped.push({ ...failure, reviewer });
    }
    return noVerdict(
      `No reviewer could answer. ${skipped.map((each) => `${each.reviewer}: ${each.message}`).join(' ')}`,
    );
  }

  const judgement =
    candidates.length === 0
      ? noVerdict('No reviewer is installed. Run pair-watch doctor, or name an installed CLI under "reviewer".')
      : await withWorkspace(request, askInOrder).catch((error) => noVerdict(describeError(error)));
  // A verdict stands even if its commands cannot be run.
  const findings = await experiments
    .reproduce(judgement.findings)
    .catch((error) =>
      judgement.findings.map((finding) => (finding.command ? { ...finding, output: describeError(error) } : finding)),
    );
  signal?.throwIfAborted();
  return { ...judgement, findings, retried, reviewer, skipped };
}

/** The first part goes alone, so that a reviewer who cannot answer is asked once. */
async function askAboutAll(parts: DiffPart[], ask: (part: DiffPart) => Promise<Attempt>): Promise<Attempt> {
  const attempts = await Promise.all(parts.slice(0, 1).map(ask));
  const unanswered = (): Attempt | undefined => attempts.find(({ outcome }) => outcome === 'did-not-run');
  await pLimit(PARTS_AT_ONCE).map(parts.slice(1), async (part) => {
    if (!unanswered()) attempts.push(await ask(part));
  });
  const read = {
    filesRead: [...new Set(attempts.flatMap(({ filesRead }) => filesRead))],
    findings: attempts.flatMap(({ findings }) => findings),
    rulings: mergeRulings(attempts.flatMap(({ rulings = [] }) => rulings)),
  };
  // A fault found in one part stands, whatever became of the others.
  if (attempts.some(({ outcome }) => outcome === 'fail')) return { outcome: 'fail', ...read };
  return { outcome: 'pass', ...unanswered(), ...read };
}

async function askAboutPart(
  request: ReviewRequest,
  setting: Workspace & Setting & { tools: HeadlessTools },
  candidate: Candidate,
  parts: DiffPart[],
  part: DiffPart,
): Promise<Attempt> {
  const { repo, history, report, audit, outputDir } = request;
  const { before, after, tools, signal } = setting;
  const record = join(
    outputDir,
    `review-${formatCandidate(candidate).replace(/\W+/g, '-')}-${parts.indexOf(part) + 1}`,
  );
  const prompt = reviewPrompt(request, parts, part, setting);
  await writeFile(`${record}.prompt.md`, prompt);
  const result = await agents[candidate.cli].runHeadless({
    candidate,
    cwd: before,
    readable: [after],
    hidden: privatePaths(repo),
    prompt,
    schema: answerJsonSchema,
    tools,
    env: repo.env,
    timeoutMs: PART_TIMEOUT_MS,
    onUsage: (usage) => request.settings.onUsage?.(candidate.cli, usage),
    signal,
  });
  await writeFile(`${record}.json`, JSON.stringify(result, null, 2));
  if (result.outcome === 'failed')
    return { ...noVerdict(`The reviewer failed: ${result.failure.message}`), failure: result.failure };
  if (result.outcome === 'prose')
    return noVerdict(`The reviewer gave no verdict. It said: ${result.text.trim().slice(0, 500) || 'nothing'}`);
  const roots = [before, after, history.worktree ?? repo.repository.root];
  return judge(result.answer, part, roots, { summary: report.summary, statements: openStatements(audit) });
}
