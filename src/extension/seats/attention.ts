import * as vscode from 'vscode';
import { plural } from '../../core/text';
import { registerCommand, type TaskReference } from '../commands';
import type { Repositories } from '../repositories';
import { isBusy, standings, waitingSince } from './standing';

/** Something that waits for the person, and the command that goes to it. */
interface Need {
  since: number;
  command: string;
  argument: TaskReference & { decision?: string };
}

function needsOf(repositories: Repositories): Need[] {
  const needs = repositories.all.flatMap(({ root, overview }) =>
    standings(overview).flatMap((standing): Need[] => {
      const { decisions, stuck } = standing;
      const of = { root, task: standing.task.id };
      const since = waitingSince(standing);
      if (decisions.length > 0) {
        return decisions.map(({ id, openedAt }) => ({
          since: openedAt,
          command: 'pairWatch.focusDecision',
          argument: { ...of, decision: id },
        }));
      }
      if (stuck.length === 0)
        return since === undefined ? [] : [{ since, command: 'pairWatch.openReview', argument: of }];
      return stuck.map(({ id, since }) => ({
        since,
        command: 'pairWatch.openTerminal',
        argument: { ...of, seat: id },
      }));
    }),
  );
  return needs.sort((a, b) => a.since - b.since);
}

/** The status bar item, the badge, and the key that goes to the next thing that needs the person. */
export function registerAttention(
  context: vscode.ExtensionContext,
  repositories: Repositories,
  view: vscode.TreeView<unknown>,
): void {
  const item = vscode.window.createStatusBarItem('pairWatch.status', vscode.StatusBarAlignment.Left);
  item.name = 'Pair Watch';
  const render = (): void => {
    const tasks = repositories.all
      .flatMap(({ overview }) => standings(overview))
      .filter(({ task }) => task.phase !== 'retired');
    const needs = needsOf(repositories);
    const busy = tasks.filter((standing) => isBusy(standing) && standing.decisions.length === 0).length;
    const needing = needs.length > 0 && `${needs.length} ${needs.length === 1 ? 'needs' : 'need'} you`;
    const counts = [needing, busy > 0 && `${busy} working`].filter(Boolean).join(' · ') || plural(tasks.length, 'task');
    // Without the watcher, the counts are only the last that were heard.
    const lost = repositories.all.some(({ problem }) => problem);
    const text = lost ? `${counts} · watcher out of reach` : counts;
    item.text = `$(${lost ? 'warning' : needing ? 'bell-dot' : 'eye'}) ${text}`;
    item.accessibilityInformation = { label: `Pair Watch: ${text}`, role: 'button' };
    item.tooltip = needing ? 'Pair Watch: go to the next thing that needs you' : 'Pair Watch: show seats';
    item.command = needing ? 'pairWatch.goToNext' : 'pairWatch.seats.focus';
    if (tasks.length > 0) item.show();
    else item.hide();
    // The Decisions view could have no badge until it is first shown.
    view.badge = needing ? { value: needs.length, tooltip: needing } : undefined;
  };
  context.subscriptions.push(item, repositories.onDidChange(render));

  let visited: string | undefined;
  registerCommand(context, 'pairWatch.goToNext', async () => {
    await repositories.ready;
    const needs = needsOf(repositories);
    const next = needs[(needs.findIndex(({ argument }) => JSON.stringify(argument) === visited) + 1) % needs.length];
    if (!next) return void vscode.window.setStatusBarMessage('$(check) Nothing needs you', 3000);
    visited = JSON.stringify(next.argument);
    await vscode.commands.executeCommand(next.command, next.argument);
  });
  registerCommand(context, 'pairWatch.answer', (row?: TaskReference) =>
    vscode.commands.executeCommand('pairWatch.focusDecision', { root: row?.root, task: row?.task }),
  );
}
