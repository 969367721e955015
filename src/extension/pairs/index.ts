import * as vscode from 'vscode';
import { pickRepository, plainText, registerCommand, showProgress } from '../commands';
import type { WatchedRepository } from '../connection';
import { nameOf } from '../names';
import type { Repositories } from '../repositories';
import { saveEditsIn } from '../tasks/unsaved';
import type { Terminals } from '../terminals';
import { advice } from '../wording';
import { askForLoop, type LoopDraft, loopInput } from './loop';

/** Two seats side by side, and a third group below them. */
const DUET_LAYOUT = { orientation: 1, groups: [{ groups: [{}, {}], size: 0.75 }, { size: 0.25 }] };
const LOOP_LAYOUT = { orientation: 0, groups: [{}, {}] };

export function registerPairs(
  context: vscode.ExtensionContext,
  repositories: Repositories,
  terminals: Terminals,
): void {
  /** A start that failed is offered again, so that nothing has to be typed twice. */
  let failed: LoopDraft | undefined;

  registerCommand(context, 'pairWatch.startLoop', async () => {
    const repository = await pickRepository(repositories);
    failed = repository && (await askForLoop(failed));
    if (!repository || !failed) return;
    if (failed.includeChanges) await saveEditsIn(repository.checkout);
    const { seats, notes } = await showProgress('Starting the loop', repository.call('loop', loopInput(failed)));
    failed = undefined;
    await terminals.arrange(
      LOOP_LAYOUT,
      seats.map((seat) => ({ root: repository.root, seat })),
    );
    if (notes.length > 0) void vscode.window.showInformationMessage(plainText(advice(notes.join(' '))));
  });

  registerCommand(context, 'pairWatch.startDuet', async () => {
    const repository = await pickRepository(repositories);
    const duet = repository && (await pickDuet(repository));
    if (!repository || !duet) return;
    const { root } = repository;
    const seats = (await repository.call('status', {})).seats.filter(({ task }) => task === duet);
    await terminals.arrange(DUET_LAYOUT, [...seats.map(({ id }) => ({ root, seat: id })), { root, duet }]);
  });
}

/** An open duet is offered before a new one is made. */
async function pickDuet(repository: WatchedRepository): Promise<string | undefined> {
  const open = repository.overview.tasks.filter(({ manner, phase }) => manner === 'duet' && phase !== 'retired');
  const items: (vscode.QuickPickItem & { id?: string })[] = [
    ...open.map((task) => ({ label: plainText(`Reopen ${nameOf(task, 60)}`), description: task.id, id: task.id })),
    { label: 'New duet' },
  ];
  const choice = open.length > 0 ? await vscode.window.showQuickPick(items, { title: 'Start Duet' }) : items[0];
  if (!choice) return undefined;
  if (!choice.id) return (await showProgress('Starting both CLIs', repository.call('duet', {}))).task;
  await showProgress('Resuming the duet', repository.call('resume', { seat: choice.id }));
  return choice.id;
}
