import * as vscode from 'vscode';
import { PairWatchError } from '../../core/errors';
import { realTarget } from '../../system/files';

/** The watcher reads only the disk, so what is typed in this folder's files is saved before it looks. */
export async function saveEditsIn(folder: string): Promise<void> {
  const inside = `${realTarget(folder)}/`;
  for (const document of [...vscode.workspace.notebookDocuments, ...vscode.workspace.textDocuments]) {
    const { uri, isDirty } = document;
    if (!isDirty || uri.scheme !== 'file' || !realTarget(uri.fsPath).startsWith(inside)) continue;
    if (await document.save()) continue;
    throw new PairWatchError(
      'failed',
      `${uri.fsPath} has changes that could not be saved.`,
      'Save or revert it first.',
    );
  }
}
