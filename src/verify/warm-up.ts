import { join } from 'node:path';
import type { Check } from '../core/contract';
import { CheckoutRunner } from './checkout/checkout-runner';
import { GaveWay } from './checkout/pool';
import { recall } from './checks/cache';
import { baseTree, runOnBase } from './checks/job';
import type { RepoContext, RunSettings } from './repo-context';

/**
 * Does now what a report would wait for: the first set-up of a checkout, and the base's run of `tests`, which the
 * work's list of tests is held against. It gives way to any check. What fails is left for the verification to report.
 */
export async function prepareCheckout(
  repo: RepoContext,
  base: string,
  run: RunSettings,
  signal?: AbortSignal,
  tests?: Check,
): Promise<void> {
  const checkouts = new CheckoutRunner({ repo, run, base, signal, spare: true });
  try {
    const [tree, checkout] = [await baseTree(checkouts), await checkouts.checkout()];
    const log = join(checkout.slot.folder, 'base.log');
    const job = tests && { check: tests, builders: [] };
    if (job && !(await recall(checkouts, tree, job, log, { anyBase: true }))) await runOnBase(checkouts, job, log);
    else if (!checkout.wasSetUp) await checkout.reset({ base, tree, recipe: await checkouts.recipe(tree) }, log);
  } catch (error) {
    if (!(error instanceof GaveWay)) throw error;
  } finally {
    await checkouts.release();
  }
}
