import * as vscode from 'vscode';
import type { StopCondition } from '../../core/loop';
import { pickRepository, plainText, registerCommand, showProgress, withText } from '../commands';
import type { Repositories, WatchedRepository } from '../repositories';
import type { Terminals } from '../terminals';

const CONDITIONS: (vscode.QuickPickItem & { condition: StopCondition })[] = [
  { label: 'The checks pass', description: "in the watcher's own run", condition: 'tests-pass', picked: true },
  { label: 'A whole iteration changes nothing', condition: 'clean-git', picked: true },
  {
    label: 'The checklist is complete',
    description: 'Success Criteria in loop_state.md',
    condition: 'checklist-complete',
  },
];
/** Two seats side by side, and a third group below them. */
const DUET_LAYOUT = { orientation: 1, groups: [{ groups: [{}, {}], size: 0.75 }, { size: 0.25 }] };
const LOOP_LAYOUT = { orientation: 0, groups: [{}, {}] };

export function registerPairs(
  context: vscode.ExtensionContext,
  repositories: Repositories,
  terminals: Terminals,
): void {
  async function showSeats(repository: WatchedRepository, seats: string[], layout: object): Promise<void> {
    await vscode.commands.executeCommand('vscode.setEditorLayout', layout);
    for (const [index, seat] of seats.entries())
      await terminals.open(repository, seat, { viewColumn: index + 1, preserveFocus: true });
  }

  async function startLoop(repository: WatchedRepository, goal: string): Promise<void> {
    const options = { title: 'Stop when all of these hold', canPickMany: true, ignoreFocusOut: true } as const;
    const until = (await vscode.window.showQuickPick(CONDITIONS, options))?.map(({ condition }) => condition);
    if (!until) return;
    const { seats, notes } = await showProgress('Starting the loop', repository.call('loop', { goal, until }));
    await showSeats(repository, seats, LOOP_LAYOUT);
    if (notes.length > 0) void vscode.window.showInformationMessage(plainText(notes.join(' ')));
  }

  registerCommand(context, 'pairWatch.startLoop', async () => {
    const repository = await pickRepository(repositories);
    const question = { title: 'Start Loop', placeHolder: 'What should Claude Code and Codex take turns on?' };
    if (repository) await withText(question, (goal) => startLoop(repository, goal));
  });

  registerCommand(context, 'pairWatch.startDuet', async () => {
    const repository = await pickRepository(repositories);
    const task = repository && (await pickDuet(repository));
    if (!repository || !task) return;
    const seats = (await repository.call('status', {})).seats.filter((seat) => seat.task === task);
    await showSeats(
      repository,
      seats.map(({ id }) => id),
      DUET_LAYOUT,
    );
    const { openConsole } = await import('./console-terminal');
    openConsole(repositories, repository, task, (cli) =>
      terminals.open(repository, seats.find((seat) => seat.cli === cli)?.id ?? ''),
    );
  });
}

/** An open duet is offered before a new one is made. */
async function pickDuet(repository: WatchedRepository): Promise<string | undefined> {
  const open = repository.overview.tasks.filter(({ manner, phase }) => manner === 'duet' && phase !== 'retired');
  const items: (vscode.QuickPickItem & { id?: string })[] = [
    ...open.map(({ id }) => ({ label: `Reopen ${id}`, id })),
    { label: 'New duet' },
  ];
  const choice = open.length > 0 ? await vscode.window.showQuickPick(items, { title: 'Start Duet' }) : items[0];
  if (!choice) return undefined;
  if (!choice.id) return (await showProgress('Starting both CLIs', repository.call('duet', {}))).task;
  await showProgress('Resuming the duet', repository.call('resume', { seat: choice.id }));
  return choice.id;
}
