import * as vscode from 'vscode';
import { type PickedTask, pickTask, registerCommand, showProgress, type TaskReference } from '../commands';
import type { Repositories } from '../repositories';
import { taskActions } from '../seats/actions';
import { land, openPullRequest, override, retire, sendPullRequestComments, update } from './gate';
import { registerTimeline, timeline } from './timeline';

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

export function registerTaskCommands(context: vscode.ExtensionContext, repositories: Repositories): void {
  registerTimeline(context, repositories);
  for (const name of Object.keys(handlers) as (keyof typeof handlers)[]) {
    registerCommand(context, `pairWatch.${name}`, async (argument?: TaskReference) => {
      const picked = await pickTask(repositories, argument, taskActions[name]);
      if (picked) await handlers[name](picked);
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
