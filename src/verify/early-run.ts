import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Check } from '../core/contract';
import { diffTrees } from '../system/git-diff';
import { CheckoutRunner } from './checkout/checkout-runner';
import { digest } from './checkout/recipe';
import { runChecks } from './checks/checks';
import { withBaseResults } from './checks/probes';
import type { CommandRun } from './command';
import { runPreCommitHook } from './hooks/pre-commit';
import { repositoryGit } from './private-index';
import type { RepoContext, RunSettings } from './repo-context';

export interface Subject {
  repo: RepoContext;
  run: RunSettings;
  base: string;
  tree: string;
  checks: Check[];
}

/**
 * The checks of a tree, run before it is reported. It decides nothing: its passes are remembered as any others are,
 * under their tree, and the gate finds them there.
 */
export class EarlyRun {
  /** The tree as the pre-commit hook left it, once that has passed. */
  checked?: string;
  /** It ends at the first failure. The gate takes that as its first run, so a flaky check is still seen to be one. */
  failure?: CommandRun;
  step = 'Running the checks';
  /** Never rejects: the gate meets the same error itself, and reports it. */
  readonly ended: Promise<void>;
  private readonly cancel = new AbortController();
  private readonly key: string;

  constructor(subject: Subject, outputDir: string, signal: AbortSignal) {
    this.key = keyOf(subject);
    this.ended = this.run(subject, outputDir, AbortSignal.any([signal, this.cancel.signal])).catch(() => {});
  }

  isFor(subject: Subject): boolean {
    return this.key === keyOf(subject);
  }

  stop(): Promise<void> {
    this.cancel.abort();
    return this.ended;
  }

  private async run({ tree: given, checks, ...where }: Subject, outputDir: string, signal: AbortSignal): Promise<void> {
    const onStep = (step: string): void => {
      this.step = step;
    };
    const checkouts = new CheckoutRunner({ ...where, signal, onStep });
    try {
      await mkdir(outputDir, { recursive: true });
      const { tree, rejection } = await runPreCommitHook(checkouts, given, outputDir);
      if (rejection) return;
      const changes = await diffTrees(repositoryGit(where.repo), where.base, tree);
      this.checked = tree;
      const runs = await runChecks(checkouts, {
        tree,
        checks,
        outputDir,
        stage: 'round',
        changedPaths: changes.map(({ path }) => path),
        onDoubt: (first) => {
          if (first.outcome === 'fail') this.failure = first;
          this.cancel.abort();
          signal.throwIfAborted();
        },
      });
      for (const each of runs) await withBaseResults(checkouts, each, join(outputDir, 'base.log'));
    } finally {
      await checkouts.release();
    }
  }
}

function keyOf({ run, base, tree, checks }: Subject): string {
  return digest([run, base, tree, checks]);
}
