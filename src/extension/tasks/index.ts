import * as vscode from 'vscode';
import { type PickedTask, pickTask, registerCommand, showProgress, type TaskReference } from '../commands';
import { nameOf } from '../names';
import type { Repositories } from '../repositories';
import type { UnsentComments } from '../review/comments/unsent';
import { taskActions } from '../seats/actions';
import type { Terminals } from '../terminals';
import { land, openPullRequest, override, retire, sendPullRequestComments, update } from './gate';
import { acceptGoal } from './goal';
import { emptyTrash } from './trash';
import { saveEditsIn } from './unsaved';

const handlers = {
  land,
  openPullRequest,
  sendPullRequestComments,
  override,
  update,
  retire,
  acceptGoal,
  runApp,
  verify: ({ repository, task }) => repository.call('verify', { task: task.id }),
  cancel: ({ repository, task }) => repository.call('cancel', { task: task.id }),
  restore,
  resumeLoop: ({ repository, task }) =>
    showProgress('Resuming the loop', repository.call('loop_resume', { name: task.id })),
  editContract: ({ task }) => vscode.window.showTextDocument(vscode.Uri.file(task.contractFile)),
  openWorktree: ({ task }) =>
    vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(task.worktree), { forceNewWindow: true }),
} satisfies Partial<Record<keyof typeof taskActions, (picked: PickedTask, terminals: Terminals) => Thenable<unknown>>>;

const READ_THE_WORKTREE: (keyof typeof handlers)[] = ['verify', 'update', 'land', 'retire'];

export function registerTaskCommands(
  context: vscode.ExtensionContext,
  repositories: Repositories,
  terminals: Terminals,
  comments: UnsentComments,
): void {
  registerCommand(context, 'pairWatch.emptyTrash', () => emptyTrash(repositories));
  for (const name of Object.keys(handlers) as (keyof typeof handlers)[]) {
    registerCommand(context, `pairWatch.${name}`, async (argument?: TaskReference) => {
      const picked = await pickTask(repositories, argument, taskActions[name]);
      if (!picked) return;
      if (name === 'land' && !(await comments.mayLand({ root: picked.repository.root, task: picked.task.id }))) return;
      if (READ_THE_WORKTREE.includes(name)) await saveEditsIn(picked.task.worktree);
      await handlers[name](picked, terminals);
    });
  }
}

async function restore({ repository, task }: PickedTask, terminals: Terminals): Promise<void> {
  await showProgress('Restoring the task', repository.call('restore', { task: task.id }));
  const [seat] = repository.overview.seats.filter((seat) => seat.task === task.id);
  if (seat) await terminals.open(repository, seat.id);
}

async function runApp({ repository, task }: PickedTask): Promise<void> {
  const { command, cwd, env } = await repository.call('app', { task: task.id });
  const message = command ? undefined : "No command to run the app is set. This shell is in the task's worktree.";
  const terminal = vscode.window.createTerminal({ name: `App: ${nameOf(task, 28)}`, cwd, env, message });
  terminal.show();
  if (command) terminal.sendText(command);
}
