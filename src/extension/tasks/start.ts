import { existsSync, realpathSync } from 'node:fs';
import { relative } from 'node:path';
import * as vscode from 'vscode';
import { fenced } from '../../core/text';
import type { Input } from '../../protocol/operations';
import { plainText, registerCommand, showProgress } from '../commands';
import type { WatchedRepository } from '../connection';
import type { Repositories, SomeRepositories } from '../repositories';
import type { Terminals } from '../terminals';
import { advice } from '../wording';
import { compose } from './goal-box';
import { type Draft, startInput, startOptions } from './start-options';
import { saveEditsIn } from './unsaved';

export async function launch(
  repository: WatchedRepository,
  input: Input<'start'>,
  terminals: Terminals,
): Promise<void> {
  if (input.includeChanges) await saveEditsIn(repository.checkout);
  const started = terminals.start(repository, { folder: openSubfolder(repository), ...input });
  const { notes } = await showProgress('Starting the task', started);
  if (notes.length > 0) void vscode.window.showInformationMessage(plainText(advice(notes.join(' '))));
}

/** A window that shows one subfolder of a repository, and no more of it, starts its tasks there. */
function openSubfolder({ checkout }: WatchedRepository): string | undefined {
  const open = (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => existsSync(uri.fsPath))
    .map(({ uri }) => relative(checkout, realpathSync(uri.fsPath)))
    .filter((path) => path.split('/')[0] !== '..');
  return open.length === 1 ? open[0] : undefined;
}

export function registerStart(
  context: vscode.ExtensionContext,
  repositories: Repositories,
  terminals: Terminals,
): void {
  /** A start that failed is offered again, so that nothing has to be typed twice. */
  let failed: Draft | undefined;

  async function startTask(selected?: vscode.TextEditor): Promise<void> {
    const offered = await repositories.ofWorkspace();
    const repository = holderOf(vscode.window.activeTextEditor?.document.uri, offered);
    const first = failed && offered.includes(failed.repository) ? failed : { repository, goal: '' };
    const quoted = selected && quoteSelection(selected, repository);
    failed = undefined;
    const draft = await compose<Draft>(first, {
      title: quoted ? 'Start Task from Selection' : 'Start Task',
      placeholder: 'What should be done?',
      options: (draft) => startOptions(draft, offered),
      suffices: ({ issue, from }) => Boolean(issue || from),
    });
    if (!draft) return;
    const goal = quoted ? `${draft.goal}\n\n${quoted}` : draft.goal;
    await launch(draft.repository, startInput({ ...draft, goal }), terminals).catch((error) => {
      failed = draft;
      throw error;
    });
  }

  registerCommand(context, 'pairWatch.startTask', () => startTask());
  registerCommand(context, 'pairWatch.startFromSelection', () => startTask(vscode.window.activeTextEditor));
  registerCommand(context, 'pairWatch.startFromContract', async (clicked?: unknown) => {
    const offered = await repositories.ofWorkspace();
    const file = clicked instanceof vscode.Uri ? clicked : await chooseContract(offered[0]);
    if (!file) return;
    const contract = (await vscode.workspace.openTextDocument(file)).getText();
    await launch(holderOf(file, offered), { contract, contractName: vscode.workspace.asRelativePath(file) }, terminals);
  });
}

function holderOf(file: vscode.Uri | undefined, offered: SomeRepositories): WatchedRepository {
  const holders = offered.filter(({ checkout }) => file?.fsPath.startsWith(`${checkout}/`));
  return holders.sort((a, b) => b.checkout.length - a.checkout.length)[0] ?? offered[0];
}

/** The path is relative, so that the seat works on its own copy. */
function quoteSelection({ document, selection }: vscode.TextEditor, { checkout }: WatchedRepository): string {
  const path = relative(checkout, document.uri.fsPath);
  const first = selection.start.line + 1;
  // A selection of whole lines ends at the start of the next.
  const last = selection.end.line + Math.min(selection.end.character, 1);
  const lines = last > first ? `lines ${first} to ${last}` : `line ${first}`;
  const source = document.isUntitled || path.startsWith('..') ? 'Selected text' : `From ${path}, ${lines}`;
  return `${source}:\n\n${fenced(document.getText(selection))}`;
}

async function chooseContract({ checkout }: WatchedRepository): Promise<vscode.Uri | undefined> {
  const open = vscode.window.activeTextEditor?.document;
  const defaultUri = open?.languageId === 'markdown' ? open.uri : vscode.Uri.file(checkout);
  const filters = { Markdown: ['md'] };
  return (
    await vscode.window.showOpenDialog({ title: 'Contract file', openLabel: 'Start Task', filters, defaultUri })
  )?.[0];
}
