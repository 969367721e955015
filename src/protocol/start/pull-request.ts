import { PairWatchError } from '../../core/errors';
import { type Origin, visibleText } from '../../core/material';
import { oneLine, someOf } from '../../core/text';
import { forgeRemotes, fullName, isSameProject, openForge } from '../../forge';
import { fetchObjects, type GitContext, resolveRevision } from '../../system/git';
import { changedAgentSettings } from '../../system/git-diff';
import { type Base, findBase } from './base';
import { findReference } from './reference';

export async function readPullRequest(
  context: GitContext,
  from: string,
  base?: string,
): Promise<{ origin: Origin; onto: Base }> {
  const reference = await findReference(context, from);
  const { number } = reference;
  const remote = (await forgeRemotes(context)).find(({ project }) => isSameProject(project, reference));
  if (!remote)
    throw new PairWatchError(
      'input',
      `That pull request is in ${fullName(reference)}, which is no remote of this repository.`,
      'Start it in a clone of that repository, or add the remote.',
    );
  const forge = openForge(context);
  const { url, title, body, state, head, base: target } = await forge.pullRequest(reference);
  if (state !== 'open')
    throw new PairWatchError('input', `Pull request #${number} is ${state}.`, 'Start from an open one, or a branch.');
  const baseCommit = (await forge.branch(reference, target.branch))?.commit ?? target.commit;
  const refs = [`refs/pull/${number}/head`, `refs/heads/${target.branch}`];
  // With no refmap, no ref of the person's moves.
  const { stderr } = await fetchObjects(context, '--refmap=', '--', remote.name, ...refs);
  const fetched = await Promise.all([head.commit, baseCommit].map((id) => resolveRevision(context, `${id}^{commit}`)));
  if (!fetched.every(Boolean))
    throw new PairWatchError(
      'failed',
      `Pull request #${number} could not be fetched from ${remote.name}. ${oneLine(stderr, 300)}`.trim(),
      `Check that git fetch ${remote.name} works, and start again.`,
    );
  await refuseAgentSettings(context, number, `${baseCommit}...${head.commit}`);
  const pullRequest = { number, url, branch: head.branch, repository: fullName(head.project ?? reference) };
  return {
    origin: { name: `#${number}`, commit: head.commit, text: `${title}\n\n${visibleText(body)}`, pullRequest },
    onto: base === undefined ? { baseBranch: target.branch, baseCommit } : await findBase(context, base),
  };
}

async function refuseAgentSettings(context: GitContext, number: number, range: string): Promise<void> {
  const settings = await changedAgentSettings(context, range);
  if (settings.length === 0) return;
  throw new PairWatchError(
    'refused',
    `Pull request #${number} changes ${oneLine(someOf(settings), 300)}, which can make an agent's CLI run commands outside the sandbox.`,
    `Read those changes. If you trust them, run gh pr checkout ${number} and start --from its branch.`,
  );
}
