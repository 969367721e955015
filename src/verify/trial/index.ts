import { join } from 'node:path';
import type { Check } from '../../core/contract';
import { isAskedToMend } from '../../core/mending';
import { CheckoutRunner } from '../checkout/checkout-runner';
import { baseTree, attempt as runAfresh, runJob } from '../checks/job';
import type { CommandRun } from '../command';
import { onlyIfTouched, type Suite } from '../detect';
import { chain } from '../detect/folder';
import type { RepoContext, RunSettings } from '../repo-context';
import { describeMissing, missingTools } from '../tools';
import { type Choice, rememberChoice } from './memory';
import { type BaseToTry, type Proposal, propose } from './proposal';
import {
  type Attempt,
  doubtAbout,
  failedInSetup,
  firstThatWorks,
  type Outcome,
  type Problem,
  problemOf,
} from './search';

export interface TrialRequest extends BaseToTry {
  repo: RepoContext;
  run: RunSettings;
  outputDir: string;
  /** Take no earlier result. */
  afresh: boolean;
  signal?: AbortSignal;
  onStep?(step: string): void;
}

type Result = Choice & { problem?: Problem };
type Run = (attempt: Attempt) => Promise<CommandRun>;

/** Runs set-up and checks on the base, to find those that work there. A choice that works is remembered. */
export async function tryBase(request: TrialRequest): Promise<Result> {
  const proposal = await propose(request.repo, request);
  if (proposal.wasTried && !request.afresh) return proposal.choice;
  const run = runner(request, proposal);
  const result = await (request.source === 'detected' ? tryDetected : tryNamed)(request, proposal, run);
  const isUsual = request.setup !== undefined || (result.setup ?? '') === (proposal.usualSetup ?? '');
  const choice = { ...result, setup: isUsual ? undefined : (result.setup ?? '') };
  // The next commit may mend the project's own command, and a stand-in may check less.
  const runs = ({ command: own }: Check): boolean => choice.checks.some(({ command }) => command.endsWith(own));
  const standsIn = request.source === 'detected' && !proposal.project.checks.every(runs);
  if (!choice.problem) await rememberChoice(request.repo, proposal.stamp, choice, standsIn ? request.base : undefined);
  return choice;
}

function runner(request: TrialRequest, { usualSetup }: Proposal): Run {
  const { repo, base, signal, onStep } = request;
  let count = 0;
  return async ({ check, setup }) => {
    const missing = missingTools([setup, check.command], repo.env);
    if (missing.length > 0) {
      const obstacle = { kind: 'command-missing' as const, message: describeMissing(missing) };
      return { command: check.command, outcome: 'did-not-run', durationMs: 0, outputTail: '', obstacle };
    }
    const run = { ...request.run, setup: setup === usualSetup ? request.setup : (setup ?? '') };
    const checkouts = new CheckoutRunner({ repo, run, base, signal, onStep });
    const logFile = join(request.outputDir, `base-${++count}.log`);
    const step = `Trying ${check.name ?? check.command} on the base`;
    try {
      const job = { check, builders: [] };
      return await (request.afresh ? runAfresh : runJob)(checkouts, await baseTree(checkouts), job, logFile, step);
    } finally {
      await checkouts.release();
    }
  };
}

async function tryDetected({ setup: given, goal }: TrialRequest, { project }: Proposal, run: Run): Promise<Result> {
  const rules = { maySkipSetup: given === undefined, isMending: isAskedToMend(goal, {}) };
  const outcomes: (Outcome & { suite: Suite })[] = [];
  for (const suite of project.suites) {
    const [first, ...rest] = suite.candidates.map(({ command, setup }) => ({
      check: { command },
      // A lone suite gets the whole set-up, as it may need another language's packages too.
      setup: given ?? (project.suites.length === 1 && setup === suite.candidates[0].setup ? project.setup : setup),
    }));
    if (first) outcomes.push({ ...(await firstThatWorks([first, ...rest], run, rules)), suite });
  }
  // One folder's broken suite need not hold up work on another's.
  const anyWorks = outcomes.some(({ problem }) => !problem);
  const aside = outcomes.filter(({ problem, suite }) => problem && anyWorks && suite.path);
  const kept = outcomes.filter((outcome) => !aside.includes(outcome));
  const setup = kept.length > 0 ? chain(...kept.map(({ attempt }) => attempt.setup)) : project.setup;
  const remarks = [
    ...kept.flatMap(({ remark }) => remark ?? []),
    ...aside.map(
      ({ suite }) => `The tests in ${suite.path} do not work on the base, and run only if that folder changes.`,
    ),
  ];
  return {
    checks: [
      ...kept.map(({ attempt }) => attempt.check),
      ...aside.map(({ suite }) => onlyIfTouched(suite, setup)),
      ...project.occasional,
    ],
    setup,
    remark: remarks.join(' ') || undefined,
    problem: kept.find(({ problem }) => problem)?.problem,
  };
}

/** The person's own commands are never exchanged. Only the set-up that we detected may be left out. */
async function tryNamed(request: TrialRequest, { project }: Proposal, run: Run): Promise<Result> {
  const { checks, source } = request;
  const setup = request.setup ?? project.setup;
  const always = checks.filter(({ when, paths }) => when !== 'land' && !paths?.length);
  const [first] = always;
  if (!first) return { checks, setup };
  // A later check may need what an earlier one builds.
  const check = { ...first, command: always.map(({ command }) => `(${command})`).join(' && ') };
  const attempt = { check: always.length > 1 ? check : first, setup };
  const doubt = (tried: CommandRun): string | undefined => (source === 'answer' ? doubtAbout(tried) : undefined);
  const result = await run(attempt);
  if (failedInSetup(result) && setup && request.setup === undefined) {
    const bare = await run({ check: attempt.check });
    if (bare.outcome === 'pass')
      return { checks, remark: doubt(bare) ?? "The project's set-up fails, and the checks pass without it." };
  }
  // The person may name a check that only finished work can pass, so a plain failure is left to the gate.
  const isBroken =
    result.obstacle?.kind === 'command-missing' || (source === 'answer' && result.outcome === 'did-not-run');
  return isBroken ? { checks, setup, problem: problemOf(attempt, result) } : { checks, setup, remark: doubt(result) };
}
