import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { CheckResult } from '../../core/verification';
import type { CheckoutRunner } from '../checkout/checkout-runner';
import { baseTree } from '../checks/job';
import { failsAsBefore } from '../checks/old-failures';
import { snapshotTracked } from '../snapshot';
import { hookCommand } from './find';
import { readHandedBack } from './hand-back';

const NAME = 'pre-commit hook';

export interface PreCommitResult {
  /** The tree as the hook left it. */
  tree: string;
  /** A hook that passes is not listed, or it would pass for a check where there is none. */
  rejection?: CheckResult;
}

export async function runPreCommitHook(
  checkouts: CheckoutRunner,
  tree: string,
  outputDir: string,
): Promise<PreCommitResult> {
  const hook = await hookCommand(checkouts, 'pre-commit');
  if (!hook) return { tree };
  const first = await attempt(checkouts, hook, tree, join(outputDir, 'pre-commit.log'));
  if (!first.rejection) return first;
  // Some hooks fix the files and then fail, so that a person commits again.
  const second =
    first.tree === tree ? first : await attempt(checkouts, hook, first.tree, join(outputDir, 'pre-commit-2.log'));
  const { rejection } = second;
  if (rejection?.outcome !== 'fail') return rejection ? { tree, rejection } : second;
  const before = (await attempt(checkouts, hook, await baseTree(checkouts), join(outputDir, 'pre-commit-base.log')))
    .rejection;
  if (!before || !(await failsAsBefore(rejection, before))) return { tree, rejection };
  const onBase = { outcome: 'fail' as const, logFile: before.logFile };
  return { tree, rejection: { ...rejection, onBase, asOnBase: { acceptable: false } } };
}

async function attempt(
  checkouts: CheckoutRunner,
  hook: string,
  tree: string,
  logFile: string,
): Promise<PreCommitResult> {
  const { directory, tempDir } = (await checkouts.checkout()).slot;
  const list = join(tempDir, 'staged');
  const listAdded = `git diff-index --cached -z --name-only --diff-filter=A ${tree} >${quote([list])}`;
  const command = { command: NAME, script: `${hook} && ${listAdded}`, logFile };
  const { builds: _, ...result } = await checkouts.execute(tree, command, `Running the ${NAME}`);
  const rejection = result.outcome === 'pass' ? undefined : { ...result, name: NAME, tests: undefined };
  if (result.outcome === 'did-not-run') return { tree, rejection };
  const added = rejection ? [] : ((await readHandedBack(list))?.toString('latin1').split('\0') ?? []);
  return { tree: await snapshotTracked(checkouts.options.repo, directory, tree, added), rejection };
}
