import { PairWatchError } from '../../core/errors';
import type { Configuration } from '../../core/settings';
import { oneLine } from '../../core/text';
import { type GitContext, git, tryGit } from '../../system/git';
import type { Input } from '../operations';

const USUAL_PREFIX = 'pair-watch/';
/** Git cannot make a branch under the name of another. */
const SPARE_PREFIX = 'pair-watch-tasks/';
const LONGEST_NAME = 200;

export interface BranchPlan {
  /** The name that was asked for. Without it, the task's id follows the prefix. */
  name?: string;
  prefix: string;
  /** The repository's own branches. */
  existing: string[];
}

export async function planBranch(
  context: GitContext,
  { settings, user }: Configuration,
  { branch: name, from }: Input<'start'>,
): Promise<BranchPlan> {
  const refs = await git(context, ['for-each-ref', '--format=%(refname)', 'refs/heads/', 'refs/remotes/']);
  const existing = refs.split('\n').flatMap((ref) => /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? []);
  const chosen = user.branchPrefix ?? settings.branchPrefix;
  const prefix = chosen ?? (existing.some((each) => clashes(each, USUAL_PREFIX)) ? SPARE_PREFIX : USUAL_PREFIX);
  if (name !== undefined) {
    await assertValid(context, name, `"${oneLine(name)}" cannot be the name of a branch.`);
    assertFree(name, existing);
    const remote = refs.split('\n').find((ref) => /^refs\/remotes\/[^/]+\/(.+)/.exec(ref)?.[1] === name);
    if (remote && from === undefined) throw alreadyThere(remote.slice('refs/remotes/'.length));
  } else if (chosen !== undefined) {
    await assertValid(context, `${chosen}task`, `The branchPrefix "${oneLine(chosen)}" cannot begin a branch's name.`);
    const above = existing.find((each) => clashes(each, chosen) && each.length < chosen.length);
    if (above) throw inTheWay(`${chosen}…`, above, 'Change branchPrefix, or give --branch.');
  }
  return { name, prefix, existing };
}

/** Whether git could not hold both. Letter case is ignored, as it is on macOS. */
export function clashes(existing: string, wanted: string): boolean {
  const [one, other] = [existing.toLowerCase(), wanted.toLowerCase()];
  return one === other || other.startsWith(`${one}/`) || one.startsWith(`${other}/`);
}

async function assertValid(context: GitContext, name: string, message: string): Promise<void> {
  // Git takes some of these for a ref, and then reads them as something else.
  const misleads = /^(-|refs\/|(@|(\w+_)?HEAD|[\da-f]{40})$)|\0/.test(name) || Buffer.byteLength(name) > LONGEST_NAME;
  if (!misleads && (await tryGit(context, ['check-ref-format', `refs/heads/${name}`])).exitCode === 0) return;
  throw new PairWatchError('input', message, 'Use letters, digits, - and /, such as fix/login-redirect.');
}

function assertFree(name: string, existing: string[]): void {
  if (existing.includes(name)) throw alreadyThere(name);
  const other = existing.find((each) => clashes(each, name));
  if (other) throw inTheWay(name, other, 'Choose another name.');
}

function alreadyThere(branch: string): PairWatchError {
  const hint = `Choose another name. To take up its work, use --from ${branch}.`;
  return new PairWatchError('input', `The branch ${branch} already exists.`, hint);
}

function inTheWay(name: string, other: string, hint: string): PairWatchError {
  return new PairWatchError('input', `Git cannot make the branch ${name} beside the branch ${other}.`, hint);
}
