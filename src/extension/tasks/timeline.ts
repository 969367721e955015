import * as vscode from 'vscode';
import { oneLine } from '../../core/text';
import type { PickedTask } from '../commands';
import type { Repositories } from '../repositories';

const SCHEME = 'pair-watch-timeline';
/** Year first and a 24-hour clock, which the editor's log colouring knows. */
const time = (at: number): string => new Date(at).toLocaleString('sv');

/** A task's timeline is a read-only document, which keeps up while it is in view. */
export function registerTimeline(context: vscode.ExtensionContext, repositories: Repositories): void {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const refresh = (): void => {
    for (const { document } of vscode.window.visibleTextEditors) {
      if (document.uri.scheme === SCHEME) changed.fire(document.uri);
    }
  };
  async function provideTextDocumentContent({ query, fragment }: vscode.Uri): Promise<string> {
    await repositories.ready;
    const log = await repositories.all.find(({ root }) => root === query)?.call('log', { task: fragment });
    if (!log) return "This task's repository is not open.";
    return log.timeline.map(({ at, text }) => `${time(at)}  ${oneLine(text, 2000)}\n`).join('');
  }
  context.subscriptions.push(
    changed,
    repositories.onDidChange(refresh),
    vscode.window.onDidChangeVisibleTextEditors(refresh),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent,
    }),
  );
}

export async function timeline({ repository, task }: PickedTask): Promise<void> {
  const uri = vscode.Uri.from({ scheme: SCHEME, path: `${task.id}.log`, query: repository.root, fragment: task.id });
  await vscode.window.showTextDocument(uri);
}
