import { PairWatchError } from '../../../../core/errors';
import type { Task } from '../../../../core/state';
import { type Forge, ForgeError, fullName, type Project } from '../../../../forge';
import { type GitContext, NETWORK_TIMEOUT_MS, tryGit } from '../../../../system/git';

export interface Destination {
  /** A remote's name or address. */
  remote: string;
  project: Project;
  branch: string;
}

/** Pushes one commit, and never by force. */
export async function push(
  context: GitContext,
  forge: Forge,
  task: Task,
  commit: string,
  { remote, project, branch }: Destination,
  signal: AbortSignal,
): Promise<void> {
  const args = ['push', '--porcelain', '--no-follow-tags', '--', remote, `${commit}:refs/heads/${branch}`];
  const { exitCode, stdout, stderr } = await tryGit(context, args, { signal, timeoutMs: NETWORK_TIMEOUT_MS });
  if (exitCode === 0) return;
  const place = `${branch} of ${fullName(project)}`;
  // The porcelain format marks a ref that is not a fast-forward so, and one that the server refused as "remote rejected".
  const mark = /^!\t.*\t\[(rejected|remote rejected)\]/m.exec(stdout.toString())?.[1];
  if (mark === 'rejected')
    throw new PairWatchError(
      'failed',
      `Nothing was pushed: ${place} has commits that the task lacks.`,
      `Pull them in ${task.worktree}, run pair-watch verify ${task.id}, and land again.`,
    );
  if (mark && (await forge.branch(project, branch))?.isProtected)
    throw new ForgeError(
      'protected-branch',
      `Nothing was pushed: ${place} is protected. ${stderr}`,
      'Meet its rules or have them lifted, and land again; the review still stands.',
    );
  throw new PairWatchError(
    'failed',
    `git push to ${fullName(project)} failed: ${stderr}`,
    'Put that right and land again; the review still stands. If you cannot write there, gh repo fork --remote gives you a fork.',
  );
}
