import * as vscode from 'vscode';
import { inert } from '../../core/text';
import { plainText } from '../commands';
import type { WatchedRepository } from '../connection';
import type { Repositories } from '../repositories';
import { advice } from '../wording';
import { update } from './redraw';
import type { Row } from './row';
import { stateRows } from './rows';

const MINUTE_MS = 60_000;
/**
 * The editor holds back a change that comes within 200 ms of the last, yet may show its rows early. When it then
 * redraws them, a button that is pressed meanwhile does not know its task.
 */
const PAUSE_MS = 210;
const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** The Seats view. The editor loses a click on a row that it is redrawing, so only rows that look different are redrawn. */
export class SeatsTree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView('pairWatch.seats', { treeDataProvider: this });
  private readonly owned: vscode.Disposable[];
  private readonly top: Row = { id: '', label: '', children: [] };
  private allRetired = false;
  private clock?: NodeJS.Timeout;
  private pause?: NodeJS.Timeout;

  constructor(private readonly repositories: Repositories) {
    this.owned = [
      this.changed,
      this.view,
      repositories.onDidChange(() => this.render()),
      this.view.onDidChangeVisibility(() => this.render()),
    ];
  }

  getChildren(parent = this.top): Row[] {
    return parent.children ?? [];
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const [icon, colour] = row.icon ?? [];
    const label = plainText(row.label, 120);
    const description = row.description && plainText(row.description, 200);
    const { root, task, seat } = row;
    return {
      id: row.id,
      // A description is drawn smaller and paler than the goals below it.
      ...(row.heading
        ? { label: '', description: [label, description].filter(Boolean).join(' · ') }
        : { label, description }),
      tooltip: inert(row.tooltip ?? row.label).slice(0, 2000),
      accessibilityInformation: { label: row.spoken ?? [label, description].filter(Boolean).join(', ') },
      iconPath: icon && new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
      contextValue: row.context,
      collapsibleState: row.children?.length ? (row.collapsed ? Collapsed : Expanded) : None,
      command: row.opens
        ? { command: `pairWatch.${row.opens}`, title: 'Open', arguments: [{ root, task, seat }] }
        : undefined,
    };
  }

  dispose(): void {
    clearTimeout(this.clock);
    clearTimeout(this.pause);
    for (const owned of this.owned) owned.dispose();
  }

  private render(): void {
    if (this.pause) return;
    const { all } = this.repositories;
    const tasks = all.flatMap(({ overview }) => overview.tasks);
    // Only an empty view shows its welcome, with the button that starts a task.
    const allRetired =
      tasks.length > 0 &&
      tasks.every(({ phase, transition }) => phase === 'retired' && !transition) &&
      !all.some(({ problem }) => problem);
    if (allRetired !== this.allRetired)
      void vscode.commands.executeCommand('setContext', 'pairWatch.allRetired', allRetired);
    this.allRetired = allRetired;
    const rows = allRetired ? [] : windowRows(all);
    clearTimeout(this.clock);
    if (this.view.visible && rows.length > 0) this.clock = setTimeout(() => this.render(), MINUTE_MS);
    const changed = update(this.top, { ...this.top, children: rows });
    if (changed.length === 0) return;
    this.changed.fire(changed.includes(this.top) ? undefined : changed);
    this.pause = setTimeout(() => {
      this.pause = undefined;
      this.render();
    }, PAUSE_MS);
  }
}

/** Repositories get a row of their own only when there is more than one to tell apart, or one is the demo's. */
function windowRows(repositories: WatchedRepository[]): Row[] {
  const groups = repositories
    .map((repository) => ({ repository, children: repositoryRows(repository) }))
    .filter(({ children }) => children.length > 0);
  if (repositories.length === 1 && !repositories[0]?.demo) return groups[0]?.children ?? [];
  return groups.map(({ repository: { root, name, demo }, children }) => ({
    id: root,
    label: demo ? 'Demo' : name,
    description: demo ? 'the model is scripted' : undefined,
    tooltip: root,
    icon: [demo ? 'beaker' : 'repo'],
    context: demo ? 'endDemo' : undefined,
    children,
  }));
}

function repositoryRows({ root, checkout, overview, problem }: WatchedRepository): Row[] {
  const trouble: Row[] = problem
    ? [{ id: `${root} problem`, label: advice(problem), icon: ['error', 'errorForeground'], opens: 'doctor' }]
    : [];
  return [...trouble, ...stateRows(overview, { root, checkout }, Date.now())];
}
