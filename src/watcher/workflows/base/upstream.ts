import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import { plural } from '../../../core/text';
import { type GitContext, git, tryGit } from '../../../system/git';
import { repositoryGit } from '../../../verify/private-index';
import type { Job } from '../../kernel/workflow';

const REMOTE_TIMEOUT_MS = 20_000;

export function upstreamJob(task: Task, branch: string): Job {
  const { id, baseCommit: commit } = task;
  const compared = (note?: string): Event[] => [
    { type: 'base.compared', task: id, commit },
    ...(note === task.notes.get('upstream')
      ? []
      : [{ type: 'task.noted', task: id, topic: 'upstream', note } as const]),
  ];
  return {
    key: `compare base ${commit}`,
    title: 'Comparing the base with its upstream',
    quiet: true,
    async run(watcher, signal) {
      const lag = await describeLag(repositoryGit(watcher.repo(task)), branch, commit, signal);
      return compared(lag && `${lag} To build on them, pull ${branch}, then run pair-watch update ${id}.`);
    },
    // Working offline is no fault.
    failed: () => compared(),
  };
}

/** It asks the remote for one commit id, so nothing is fetched and no ref of the person's moves. */
export async function describeLag(
  context: GitContext,
  branch: string,
  base: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const format = '--format=%(upstream:remotename)%00%(upstream:remoteref)%00%(upstream:short)';
  const [remote, ref, name] = (await git(context, ['for-each-ref', format, `refs/heads/${branch}`])).split('\0');
  if (!remote || !ref) return undefined;
  // No window may ask for a password on behalf of a mere remark.
  const env = { ...context.env, GIT_ASKPASS: '', SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' };
  const listed = await git({ ...context, env }, ['ls-remote', '--', remote, ref], {
    signal,
    timeoutMs: REMOTE_TIMEOUT_MS,
  });
  const [tip] =
    listed
      .split('\n')
      .find((line) => line.endsWith(`\t${ref}`))
      ?.split('\t') ?? [];
  if (!tip) return undefined;
  const { exitCode, stdout } = await tryGit(context, ['rev-list', '--count', `${base}..${tip}`]);
  const count = Number(stdout.toString());
  if (exitCode === 0 && count === 0) return undefined;
  return `${name} has ${exitCode === 0 ? plural(count, 'commit') : 'new commits'} that this task's base lacks.`;
}
