import * as vscode from 'vscode';
import { registerCommand } from '../commands';
import { columnForPage } from '../groups';
import type { Repositories } from '../repositories';
import type { UnsentComments } from '../review/comments/unsent';
import { Drafts } from './drafts';
import { inbox } from './inbox';
import { Notifier } from './notifications';
import type { Panel } from './panel';

const WIDE_TYPE = 'pairWatch.decisionsPanel';

/** Whatever is left out, any value matches. */
interface DecisionReference {
  root?: string;
  task?: string;
  decision?: string;
}

/** Decisions shows in two places: a view in the sidebar, and a full-width panel in the editor area. */
export function registerDecisions(
  context: vscode.ExtensionContext,
  repositories: Repositories,
  comments: UnsentComments,
): void {
  const drafts = new Drafts(context.workspaceState);
  const shown = new Map<vscode.WebviewView | vscode.WebviewPanel, Promise<Panel>>();
  const notifier = new Notifier(repositories, () => [...shown.keys()].some(({ visible }) => visible));
  let wide: vscode.WebviewPanel | undefined;
  let resolveView: (view: vscode.WebviewView) => void;
  const narrow = new Promise<vscode.WebviewView>((resolve) => (resolveView = resolve));

  function fill(frame: vscode.WebviewView | vscode.WebviewPanel): void {
    shown.set(
      frame,
      import('./panel').then(({ Panel }) => new Panel(frame, repositories, drafts, comments, context.extensionUri)),
    );
    ('viewColumn' in frame ? frame.onDidChangeViewState : frame.onDidChangeVisibility)(() => notifier.update());
    frame.onDidDispose(() => shown.delete(frame));
    notifier.update();
  }

  function adopt(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    wide?.dispose();
    wide = panel;
    panel.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png');
    panel.onDidDispose(() => (wide = undefined));
    fill(panel);
    return panel;
  }

  async function focus(isWide: boolean, wanted: DecisionReference = {}): Promise<void> {
    const entry = inbox(repositories.all).find(
      ({ repository: { root }, decision: { id, task } }) =>
        (wanted.root ?? root) === root && (wanted.task ?? task) === task && (wanted.decision ?? id) === id,
    );
    const frame = [...shown].find(([frame]) => (frame === wide) === isWide);
    if (entry) (await frame?.[1])?.focus(entry.key);
  }

  async function openWide(wanted?: DecisionReference): Promise<void> {
    // After a reload, the editor hands a background tab over only once it is shown.
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const asleep = tabs.filter(
      ({ input }) => input instanceof vscode.TabInputWebview && input.viewType.endsWith(WIDE_TYPE),
    );
    if (!wide && asleep.length > 0) await vscode.window.tabGroups.close(asleep);
    if (wide) wide.reveal();
    else adopt(vscode.window.createWebviewPanel(WIDE_TYPE, 'Decisions', columnForPage(), { enableFindWidget: true }));
    await focus(true, wanted);
  }

  context.subscriptions.push(
    drafts,
    notifier,
    repositories.onDidChange(() => notifier.update()),
    vscode.window.registerWebviewViewProvider('pairWatch.decisions', {
      resolveWebviewView(view) {
        fill(view);
        resolveView(view);
      },
    }),
    vscode.window.registerWebviewPanelSerializer(WIDE_TYPE, {
      deserializeWebviewPanel: async (panel) => void adopt(panel),
    }),
  );
  registerCommand(context, 'pairWatch.openDecisions', openWide);
  registerCommand(context, 'pairWatch.focusDecision', async (wanted?: DecisionReference) => {
    if (wide?.visible) return openWide(wanted);
    await Promise.all([vscode.commands.executeCommand('pairWatch.decisions.focus'), narrow]);
    await focus(false, wanted);
  });
}
