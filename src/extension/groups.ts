import * as vscode from 'vscode';

/** Where a tab stands among the editor's groups. */
export interface Place {
  column: vscode.ViewColumn;
  index: number;
}

/** The editor's groups, with their sizes, and what is in front in each. */
export interface Arrangement {
  layout: unknown;
  front: Place[];
  activeColumn: vscode.ViewColumn;
}

const ORDINALS = ['First', 'Second', 'Third', 'Fourth', 'Fifth', 'Sixth', 'Seventh', 'Eighth'];
/** Longer than the editor takes to draw a tab. It only bounds the wait for one that never gets a size. */
const LONGEST_WAIT_MS = 3000;

const run = vscode.commands.executeCommand;

/** By number: the editor locks a group of terminals, and "the active group" would then split off a new one. */
export function activeColumn(): vscode.ViewColumn {
  return vscode.window.tabGroups.activeTabGroup.viewColumn;
}

/** A page covers a terminal only when every group shows one. */
export function columnForPage(): vscode.ViewColumn {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const free = [activeTabGroup, ...all].find(({ activeTab }) => !(activeTab?.input instanceof vscode.TabInputTerminal));
  return free?.viewColumn ?? vscode.ViewColumn.One;
}

/** The editor does not say which terminal a tab holds, so ours have names of their own. */
export function placeOf({ name }: vscode.Terminal): Place | undefined {
  const isIt = ({ input, label }: vscode.Tab): boolean => input instanceof vscode.TabInputTerminal && label === name;
  const group = vscode.window.tabGroups.all.find(({ tabs }) => tabs.some(isIt));
  return group && { column: group.viewColumn, index: group.tabs.findIndex(isIt) };
}

export async function currentArrangement(): Promise<Arrangement> {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const front = all.map(({ viewColumn, tabs }) => ({
    column: viewColumn,
    index: tabs.findIndex(({ isActive }) => isActive),
  }));
  return { front, activeColumn: activeTabGroup.viewColumn, layout: await run('vscode.getEditorLayout') };
}

export function setLayout(layout: unknown): Thenable<unknown> {
  return run('vscode.setEditorLayout', layout);
}

/** The editor moves only the tab that is active. */
export async function moveTo(terminal: vscode.Terminal, { column, index }: Partial<Place>): Promise<void> {
  await until(() => placeOf(terminal) !== undefined);
  const place = placeOf(terminal);
  const moves = [
    ...(column === undefined || column === place?.column ? [] : [{ by: 'group', value: column }]),
    ...(index === undefined || index === place?.index ? [] : [{ by: 'tab', value: index + 1 }]),
  ];
  if (!place || moves.length === 0) return;
  await bringToFront(place);
  for (const move of moves) await run('moveActiveEditor', { to: 'position', ...move });
}

export async function restoreFront({ front, activeColumn: active }: Arrangement): Promise<void> {
  for (const place of front) {
    const group = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn === place.column);
    if (group?.tabs[place.index]?.isActive === false) await bringToFront(place);
  }
  const exists = vscode.window.tabGroups.all.some(({ viewColumn }) => viewColumn === active);
  if (exists && activeColumn() !== active) await focusGroup(active);
}

async function bringToFront({ column, index }: Place): Promise<void> {
  await focusGroup(column);
  await run('workbench.action.openEditorAtIndex', index);
}

function focusGroup(column: vscode.ViewColumn): Thenable<unknown> {
  return run(`workbench.action.focus${ORDINALS[column - 1] ?? 'Last'}EditorGroup`);
}

function until(holds: () => boolean): Promise<void> {
  let listener: vscode.Disposable | undefined;
  const seen = new Promise<void>((resolve) => {
    if (holds()) resolve();
    else listener = vscode.window.tabGroups.onDidChangeTabs(() => holds() && resolve());
  });
  return soon(seen).finally(() => listener?.dispose());
}

export async function soon(awaited: Promise<unknown>): Promise<void> {
  await Promise.race([awaited, new Promise<void>((resolve) => setTimeout(resolve, LONGEST_WAIT_MS))]);
}
