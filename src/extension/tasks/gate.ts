import * as vscode from 'vscode';
import { PairWatchError } from '../../core/errors';
import { plural } from '../../core/text';
import type { Landing, TaskView } from '../../core/views';
import { withoutMarkers } from '../../system/environment';
import { listBranches } from '../../system/git-reads';
import { type PickedTask, plainText, showProgress, withText } from '../commands';
import { nameOf } from '../names';

type Way = vscode.QuickPickItem & { how?: Landing; draft?: boolean };

export async function land({ repository, task }: PickedTask): Promise<void> {
  const title = `Land: ${plainText(nameOf(task, 60))}`;
  let onto: string | undefined;
  let choice = await vscode.window.showQuickPick(waysToLand(task, task.baseBranch), { title });
  while (choice && !choice.how) {
    const { names } = await listBranches({ cwd: repository.root, env: withoutMarkers(process.env) }, ['--list']);
    const branches = names.filter((name) => name !== task.branch).map((name) => ({ name, label: plainText(name) }));
    onto = (await vscode.window.showQuickPick(branches, { title, placeHolder: 'The branch to land on' }))?.name;
    choice = onto ? await vscode.window.showQuickPick(waysToLand(task, onto), { title }) : undefined;
  }
  if (!choice) return;
  const { how, draft } = choice;
  const request = { task: task.id, how, draft, onto: how === 'keep' ? undefined : onto };
  const landed = await showProgress('Landing', repository.call('land', request));
  if (how !== 'pull-request' || !landed.pullRequest) return;
  void vscode.window
    .showInformationMessage(plainText(`The pull request for “${nameOf(task, 60)}” is open.`), 'Show')
    .then((show) => show && openPullRequest({ repository, task: landed }));
}

function waysToLand({ branch, pullRequestStatus }: TaskView, baseBranch?: string): Way[] {
  const base = plainText(baseBranch ?? '');
  const description = 'pushes the checked commit';
  const local: Way[] = [
    { how: 'merge', label: '$(git-merge) Merge', description: `into ${base}` },
    { how: 'squash', label: '$(git-commit) Squash', description: `into one commit on ${base}` },
  ];
  const remote: Way[] =
    pullRequestStatus?.state === 'open'
      ? [{ how: 'pull-request', label: '$(git-pull-request) Update the pull request', description }]
      : [
          { how: 'pull-request', label: '$(git-pull-request) Open a pull request', description },
          { how: 'pull-request', draft: true, label: '$(git-pull-request-draft) Open a draft pull request' },
        ];
  return [
    // Work that began from a bare commit has no branch to be merged into.
    ...(baseBranch ? local : []),
    ...remote,
    { how: 'keep', label: '$(git-branch) Keep the branch', description: branch },
    { label: '$(arrow-swap) Land on another branch…' },
  ];
}

export async function openPullRequest({ task: { pullRequest } }: PickedTask): Promise<void> {
  if (pullRequest?.match(/^https?:/)) await vscode.env.openExternal(vscode.Uri.parse(pullRequest));
}

export async function sendPullRequestComments({ repository, task }: PickedTask): Promise<void> {
  const { comments } = await showProgress('Reading the comments', repository.call('comments', { task: task.id }));
  vscode.window.setStatusBarMessage(`$(check) ${plural(comments, 'comment')} sent to the seat`, 4000);
}

export function override({ repository, task }: PickedTask): Promise<void> {
  const question = {
    title: `Override Gate: ${plainText(nameOf(task, 60))}`,
    prompt: 'Why should the last verified work be committed, although it did not pass? This goes on the record.',
    placeHolder: 'Reason',
    validateInput: (text: string) => (text.trim() ? undefined : 'Give a reason.'),
  };
  return withText(question, async (reason) => {
    const choices = [
      { label: 'Do not commit' },
      { label: 'Commit with this reason', detail: plainText(reason), commits: true },
    ];
    if (!(await vscode.window.showQuickPick(choices, { title: question.title }))?.commits) return false;
    if (repository.overview.tasks.find(({ id }) => id === task.id)?.rounds !== task.rounds) {
      const cause = 'Nothing was committed: the seat reported other work while you were writing.';
      throw new PairWatchError('refused', cause, 'Look at the new round. Override Gate has kept your reason.');
    }
    return showProgress('Committing', repository.call('override', { task: task.id, reason }));
  });
}

export async function update({ repository, task }: PickedTask): Promise<void> {
  const { updated, conflicts, decision } = await showProgress(
    'Updating from the base',
    repository.call('update', { task: task.id }),
  );
  // The Decisions view asks which side wins.
  if (decision) return;
  if (conflicts.length === 0) {
    vscode.window.setStatusBarMessage(`$(check) The task ${updated ? 'was updated' : 'is up to date'}`, 4000);
    return;
  }
  const count = plural(conflicts.length, 'conflict');
  void vscode.window.showInformationMessage(plainText(`The seat is resolving ${count}: ${conflicts.join(', ')}`));
}

/** Restore undoes it, so only a turn that would be cut short is worth a question. */
export async function retire({ repository, task }: PickedTask): Promise<void> {
  const working = repository.overview.seats.some((seat) => seat.task === task.id && seat.status === 'working');
  const detail = 'Its seat is still working and will be stopped. Its files are saved, and Restore brings it all back.';
  if (
    working &&
    !(await vscode.window.showWarningMessage(`Retire “${nameOf(task, 60)}”?`, { modal: true, detail }, 'Retire'))
  ) {
    return;
  }
  await showProgress('Retiring the task', repository.call('retire', { task: task.id }));
}
