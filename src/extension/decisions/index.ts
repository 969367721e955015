import * as vscode from 'vscode';
import { registerCommand } from '../commands';
import type { Repositories } from '../repositories';
import { inbox } from './inbox';
import { Notifier } from './notifications';
import type { Panel } from './panel';

/** Whatever is left out, any value matches. */
interface DecisionReference {
  root?: string;
  task?: string;
  decision?: string;
}

export function registerDecisions(context: vscode.ExtensionContext, repositories: Repositories): void {
  let shown: { view: vscode.WebviewView; panel: Promise<Panel> } | undefined;
  /** The decision to focus, while the view is still being made. */
  let wantedKey: string | undefined;
  const notifier = new Notifier(repositories, () => shown?.view.visible ?? false);

  async function focusWanted(): Promise<void> {
    const panel = await shown?.panel;
    if (!panel || !wantedKey) return;
    panel.focus(wantedKey);
    wantedKey = undefined;
  }

  async function resolveWebviewView(view: vscode.WebviewView): Promise<void> {
    shown = { view, panel: import('./panel').then(({ Panel }) => new Panel(view, repositories, context.extensionUri)) };
    view.onDidChangeVisibility(() => notifier.update(), undefined, context.subscriptions);
    view.onDidDispose(() => (shown = undefined), undefined, context.subscriptions);
    notifier.update();
    await focusWanted();
  }

  context.subscriptions.push(
    notifier,
    repositories.onDidChange(() => notifier.update()),
    vscode.window.registerWebviewViewProvider('pairWatch.decisions', { resolveWebviewView }),
  );
  registerCommand(context, 'pairWatch.focusDecision', async (wanted: DecisionReference = {}) => {
    await vscode.commands.executeCommand('pairWatch.decisions.focus');
    const entry = inbox(repositories.all).find(
      ({ repository: { root }, decision: { id, task } }) =>
        (wanted.root ?? root) === root && (wanted.task ?? task) === task && (wanted.decision ?? id) === id,
    );
    wantedKey = entry?.key;
    await focusWanted();
  });
}
