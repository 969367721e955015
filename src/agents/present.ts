import { type Cli, clis } from '../core/candidate';
import { PairWatchError } from '../core/errors';
import { findCli } from '../system/cli-paths';
import type { Environment } from '../system/environment';

/** The installed CLIs, or just the one asked for. Throws if there is none. */
export function presentClis(env: Environment, only?: Cli): [Cli, ...Cli[]] {
  const wanted = only ? [only] : clis;
  const [first, ...others] = wanted.filter((cli) => findCli(cli, env));
  if (first) return [first, ...others];
  const message = `There is no ${wanted.join(' or ')} on PATH.`;
  throw new PairWatchError('prerequisite', message, 'pair-watch doctor says how to install one.');
}
