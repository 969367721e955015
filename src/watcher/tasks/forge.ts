import { PairWatchError } from '../../core/errors';
import type { Task } from '../../core/state';
import {
  type Forge,
  ForgeError,
  forgeRemotes,
  fullName,
  isSameProject,
  openForge,
  type Project,
  parseReference,
  type Reference,
  type ReplyCache,
} from '../../forge';
import { fetchObjects, type GitContext, git, resolveRevision } from '../../system/git';
import { repositoryGit } from '../../verify/private-index';
import type { RepoContext } from '../../verify/repo-context';
import type { Watcher } from '../kernel/workflow';
import { keep } from './git/commits';

const replies = (): ReplyCache => new Map();

export function forgeOf(watcher: Watcher, signal?: AbortSignal): Forge {
  return openForge({ env: watcher.repo().env, cache: watcher.memory(replies), signal });
}

export function pullRequestOf({ id, pullRequest }: Task): Reference {
  const reference = pullRequest && parseReference(pullRequest.url);
  if (reference) return reference;
  throw new PairWatchError('refused', `Task ${id} has no pull request.`, `Open one with pair-watch land ${id} --pr.`);
}

/** Its remote's name. Somebody's fork has none, and gets an address in the form that the person uses for that host. */
export async function remoteFor(context: GitContext, project: Project): Promise<string> {
  const remotes = await forgeRemotes(context);
  const own = remotes.find((remote) => isSameProject(project, remote.project));
  if (own) return own.name;
  const other = remotes.find((remote) => remote.project.host === project.host);
  if (!other)
    throw new ForgeError(
      'no-remote',
      `This repository has no remote on ${project.host}.`,
      'Add one with git remote add.',
    );
  const url = await git(context, ['config', `remote.${other.name}.url`]);
  return url.replace(/[\w.-]+\/[\w.-]+\/?$/, `${fullName(project)}.git`);
}

/** Brings a commit from the forge, under a ref of ours. No branch of the person's moves, not even a remote one. */
export async function fetchCommit(repo: RepoContext, task: Task, from: Project, commit: string): Promise<string> {
  const context = repositoryGit(repo);
  if (!(await resolveRevision(context, `${commit}^{commit}`))) {
    const { exitCode, stderr } = await fetchObjects(context, '--', await remoteFor(context, from), commit);
    if (exitCode !== 0)
      throw new PairWatchError(
        'failed',
        `${commit.slice(0, 7)} could not be fetched from ${fullName(from)}: ${stderr}`,
        'Check the network and your access, and try again.',
      );
  }
  await keep(repo, task, 'fetched', commit);
  return commit;
}
