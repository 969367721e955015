import { basename } from 'node:path';
import * as vscode from 'vscode';
import { describeSize, oneLine, someOf } from '../../core/text';
import { pickRepository, showProgress } from '../commands';
import type { Repositories } from '../repositories';

const SHOWN_FOLDERS = 10;

export async function emptyTrash(repositories: Repositories): Promise<void> {
  const repository = await pickRepository(repositories);
  if (!repository) return;
  const folders = await showProgress('Measuring the trash', repository.call('trash', {}));
  if (folders.length === 0) return void vscode.window.showInformationMessage('The trash is empty.');
  const total = describeSize(folders.reduce((sum, { bytes }) => sum + bytes, 0));
  const lines = folders
    .toSorted((a, b) => b.bytes - a.bytes)
    .map(({ path, bytes, names }) => `${basename(path)}, ${describeSize(bytes)}: ${oneLine(someOf(names))}`);
  const more = lines.length > SHOWN_FOLDERS ? [`and ${lines.length - SHOWN_FOLDERS} more`] : [];
  const detail = ['Git has no copy of these files.', ...lines.slice(0, SHOWN_FOLDERS), ...more].join('\n');
  if (await vscode.window.showWarningMessage(`Delete ${total} for good?`, { modal: true, detail }, 'Delete'))
    await showProgress('Emptying the trash', repository.call('trash', { empty: true }));
}
