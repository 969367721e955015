import * as vscode from 'vscode';
import { type PickedTask, pickTask, registerCommand, showProgress, type TaskReference } from '../commands';
import type { Repositories } from '../repositories';
import { taskActions } from '../seats/actions';
import { land, openPullRequest, override, retire, sendPullRequestComments, update } from './gate';
import { registerTimeline, timeline } from './timeline';
import { emptyTrash } from './trash';
import { saveEditsIn } from './unsaved';

const handlers = {
  land,
  openPullRequest,
  sendPullRequestComments,
  override,
  update,
  retire,
  timeline,
  runApp,
  verify: ({ repository, task }) => repository.call('verify', { task: task.id }),
  cancel: ({ repository, task }) => repository.call('cancel', { task: task.id }),
  restore: ({ repository, task }) =>
    showProgress(`Restoring ${task.id}`, repository.call('restore', { task: task.id })),
  editContract: ({ task }) => vscode.window.showTextDocument(vscode.Uri.file(task.contractFile)),
  openWorktree: ({ task }) =>
    vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(task.worktree), { forceNewWindow: true }),
} satisfies Partial<Record<keyof typeof taskActions, (picked: PickedTask) => Thenable<unknown>>>;

const READ_THE_WORKTREE: (keyof typeof handlers)[] = ['verify', 'update', 'land', 'retire'];

export function registerTaskCommands(context: vscode.ExtensionContext, repositories: Repositories): void {
  registerTimeline(context, repositories);
  registerCommand(context, 'pairWatch.emptyTrash', () => emptyTrash(repositories));
  for (const name of Object.keys(handlers) as (keyof typeof handlers)[]) {
    registerCommand(context, `pairWatch.${name}`, async (argument?: TaskReference) => {
      const picked = await pickTask(repositories, argument, taskActions[name]);
      if (!picked) return;
      if (READ_THE_WORKTREE.includes(name)) await saveEditsIn(picked.task.worktree);
      await handlers[name](picked);
    });
  }
}

async function runApp({ repository, task }: PickedTask): Promise<void> {
  const { command, cwd, env } = await repository.call('app', { task: task.id });
  const message = command ? undefined : "No command to run the app is set. This shell is in the task's worktree.";
  const terminal = vscode.window.createTerminal({ name: `${task.id} app`, cwd, env, message });
  terminal.show();
  if (command) terminal.sendText(command);
}
