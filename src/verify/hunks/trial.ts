import { basename, dirname } from 'node:path';
import type { CheckResult } from '../../core/verification';
import { gitList } from '../../system/git';
import { CheckoutRunner, type CheckoutRunnerOptions } from '../checkout/checkout-runner';
import { GaveWay } from '../checkout/pool';
import type { Job } from '../checks/cache';
import type { CheckRun } from '../checks/checks';
import { runJob } from '../checks/job';
import { logOf } from '../checks/old-failures';
import { type Replacement, treeWith } from '../checks/trees';
import { repositoryGit } from '../private-index';

export type Verdict = { logFile?: string } & (
  | { kind: 'caught'; test: string }
  | { kind: 'passed' | 'broken' | 'stopped' | 'out-of-time' }
);

/** A suite that takes less than this is not worth narrowing. */
const QUICK_SUITE_MS = 3000;
const TEST_FILE = /[._](test|spec)\.\w+$|(^|\/)test_[^/]*\.py$|^tests?\/[^/]+\.[cm]?[jt]s$/;
/** What a language with no compiler says where one would have refused the code. */
const MISSING_NAME =
  /\b(ReferenceError|SyntaxError|NameError|UnboundLocalError|ImportError|ModuleNotFoundError|IndentationError)\b|is not a (function|constructor)|Cannot find module|unexpected keyword argument|required positional argument|module '\S+' has no attribute/g;

/** Runs the tests on the work with one file altered, and keeps count of the time that takes. */
export class Trials {
  spentMs = 0;
  private isTooSlow = false;

  constructor(
    private readonly options: CheckoutRunnerOptions,
    private readonly tree: string,
    private readonly runs: CheckRun[],
    private readonly changedPaths: string[],
    private readonly budgetMs: number,
  ) {}

  /** The tests nearest the file go first. Only the whole suite can show that no test notices. */
  async try(file: Replacement, log: string): Promise<Verdict> {
    const suiteMs = this.runs.reduce((sum, { result }) => sum + result.durationMs, 0);
    const unrelated = suiteMs > QUICK_SUITE_MS ? await this.unrelatedTests(file.path) : [];
    if (unrelated.length > 0) {
      const verdict = await this.runAll([file, ...unrelated.map((path) => ({ path }))], `${log}-related`);
      if (verdict.kind === 'caught' || verdict.kind === 'stopped' || verdict.kind === 'out-of-time') return verdict;
    }
    const leftMs = this.budgetMs - this.spentMs;
    if (suiteMs <= leftMs) return this.runAll([file], log);
    if (this.isTooSlow) return { kind: 'out-of-time' };
    // The suite's time may have been mostly a first compilation, so it gets one try with a part of what is left.
    const verdict = await this.runAll([file], log, leftMs / 3);
    this.isTooSlow = verdict.kind === 'out-of-time';
    return verdict;
  }

  /** Leaving files out narrows any runner. Empty if no test is related, or all are. */
  private async unrelatedTests(path: string): Promise<string[]> {
    const listing = ['ls-tree', '-r', '-z', '--name-only', '--full-tree', this.tree];
    const tests = (await gitList(repositoryGit(this.options.repo), listing)).filter((file) => TEST_FILE.test(file));
    const stem = basename(path).replace(/^_+|\..*/g, '');
    const isNear = (test: string): boolean => basename(test).includes(stem) || dirname(test) === dirname(path);
    const unrelated = tests.filter((test) => !this.changedPaths.includes(test) && !isNear(test));
    return unrelated.length < tests.length ? unrelated : [];
  }

  private async runAll(replacements: Replacement[], log: string, mostMs = this.budgetMs): Promise<Verdict> {
    const tree = await treeWith(this.options.repo, this.tree, replacements);
    let verdict: Verdict = { kind: 'passed' };
    for (const [index, each] of this.runs.entries()) {
      // A mutation may make a loop endless.
      const [hangMs, leftMs] = [10_000 + 3 * each.result.durationMs, Math.min(mostMs, this.budgetMs - this.spentMs)];
      const run = await this.run(
        tree,
        each.job,
        Math.max(1, Math.min(hangMs, leftMs) / 1000),
        `${log}-${index + 1}.log`,
      );
      if (run.obstacle?.kind === 'timeout' && leftMs < hangMs) return { kind: 'out-of-time' };
      const found = await judge(run, each.result);
      if (found.kind === 'caught') return found;
      if (verdict.kind === 'passed') verdict = found;
    }
    return verdict;
  }

  private async run(tree: string, job: Job, timeoutSeconds: number, logFile: string): Promise<CheckResult> {
    for (;;) {
      const checkouts = new CheckoutRunner({ ...this.options, spare: true });
      try {
        await checkouts.checkout();
        const startedAt = performance.now();
        const run = await runJob(checkouts, tree, { ...job, check: { ...job.check, timeoutSeconds } }, logFile, '');
        this.spentMs += run.cached ? run.durationMs : performance.now() - startedAt;
        return run;
      } catch (error) {
        if (!(error instanceof GaveWay)) throw error;
      } finally {
        await checkouts.release();
      }
    }
  }
}

/** Only a test that passes on the work and fails here is a catch. A file that does not compile or load is none. */
async function judge(run: CheckResult, work: CheckResult): Promise<Verdict> {
  const { outcome, tests, results, logFile } = run;
  if (outcome !== 'fail') return { kind: outcome === 'pass' ? 'passed' : 'stopped', logFile };
  const accepted = work.knownFailures ?? [];
  const failing = tests?.failing.filter((name) => !accepted.includes(name)) ?? [];
  if (failing.length === 0 && tests?.failing.length) return { kind: 'passed', logFile };
  const missingNames = async (of: CheckResult): Promise<number> => (await logOf(of)).match(MISSING_NAME)?.length ?? 0;
  if ((await missingNames(run)) > (await missingNames(work))) return { kind: 'broken', logFile };
  const passing = new Set(work.results?.filter(({ status }) => status === 'passed').map(({ name }) => name));
  const test =
    results && work.results
      ? results.find(({ name, status }) => status === 'failed' && passing.has(name))?.name
      : tests?.failed
        ? failing.find((name) => !/^\S+\.([cm]?[jt]sx?|py)$/.test(name))
        : undefined;
  return test ? { kind: 'caught', test, logFile } : { kind: 'broken', logFile };
}
