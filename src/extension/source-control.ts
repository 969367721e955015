import * as vscode from 'vscode';
import { showError } from './commands';
import type { Repositories } from './repositories';

/** The part of the built-in Git extension's API that we use. */
interface Git {
  repositories: { rootUri: vscode.Uri }[];
  onDidOpenRepository: vscode.Event<unknown>;
}

/**
 * The editor opens every worktree that it finds in Source Control, where a task's files would swell the badge and its
 * branch could take over the status bar. Each is closed once, so that the person can still reopen it.
 */
export async function keepTasksOutOfSourceControl(
  context: vscode.ExtensionContext,
  repositories: Repositories,
): Promise<void> {
  const extension = await vscode.extensions
    .getExtension<{ enabled: boolean; getAPI(version: 1): Git }>('vscode.git')
    ?.activate();
  if (!extension?.enabled) return;
  const git = extension.getAPI(1);
  const closed = new Set<string>();
  const close = (): void => {
    const worktrees = repositories.all.flatMap(({ overview }) => overview.tasks.map(({ worktree }) => worktree));
    for (const { rootUri } of git.repositories) {
      const folder = rootUri.fsPath;
      if (
        !worktrees.includes(folder) ||
        closed.has(folder) ||
        vscode.workspace.getWorkspaceFolder(rootUri)?.uri.fsPath.startsWith(folder)
      )
        continue;
      closed.add(folder);
      vscode.commands.executeCommand('git.close', rootUri).then(undefined, showError);
    }
  };
  context.subscriptions.push(git.onDidOpenRepository(close), repositories.onDidChange(close));
  close();
}
