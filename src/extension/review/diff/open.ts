import { basename, posix } from 'node:path';
import * as vscode from 'vscode';
import type { AuditedFile, Evidence } from '../../../core/audit';
import { setLayout } from '../../groups';
import type { AuditReference, ReviewedWork } from '../subject';
import { evidenceUri, fileUri, schemes } from './uris';

/** The editor loads every file of a multi-file diff at once. */
const MOST_FILES = 300;

type ChangedFile = Pick<AuditedFile, 'path' | 'oldPath' | 'status'>;

export interface Comparison {
  reference: AuditReference;
  base: string;
  tree: string;
}

function sidesOf(
  { reference, base, tree }: Comparison,
  { path, oldPath, status }: ChangedFile,
): Record<'before' | 'after', vscode.Uri> {
  return {
    before: fileUri(oldPath ?? path, { ...reference, side: 'before', revision: status === 'added' ? undefined : base }),
    after: fileUri(path, { ...reference, side: 'after', revision: status === 'deleted' ? undefined : tree }),
  };
}

function fileIn(files: (ChangedFile & Pick<AuditedFile, 'kind'>)[], path: string): (typeof files)[number] | undefined {
  return files.find((file) => file.path === path) ?? files.find(({ oldPath }) => oldPath === path);
}

/** Opens a multi-file diff in the active group, in place of an earlier one on the same topic. */
export async function openDiff(title: string, comparison: Comparison, files: ChangedFile[]): Promise<void> {
  const resources = files.slice(0, MOST_FILES).map((file) => {
    const { before, after } = sidesOf(comparison, file);
    // A deleted file keeps a new side, for marks and comments to stand on.
    return [after, file.status === 'added' ? undefined : before, after];
  });
  const label = files.length > MOST_FILES ? `${title} (only the first of ${files.length})` : title;
  await vscode.commands.executeCommand('vscode.changes', label, resources);
  // As a preview, it would be replaced by the first evidence that is opened.
  await vscode.commands.executeCommand('workbench.action.keepEditor');
  const { tabs } = vscode.window.tabGroups.activeTabGroup;
  await vscode.window.tabGroups.close(tabs.filter((tab) => !tab.isActive && topicOf(tab.label) === topicOf(title)));
}

/** Closes every diff and piece of evidence that comes from within this folder. */
export function closeDiffs(folder: string): Thenable<boolean> {
  const urisOf = (input: unknown): vscode.Uri[] => {
    if (input instanceof vscode.Uri) return [input];
    return typeof input === 'object' && input !== null ? Object.values(input).flatMap(urisOf) : [];
  };
  const isFrom = ({ scheme, query }: vscode.Uri): boolean =>
    Object.values(schemes).includes(scheme) && query.includes(JSON.stringify(`${folder}/`).slice(0, -1));
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return vscode.window.tabGroups.close(tabs.filter(({ input }) => urisOf(input).some(isFrom)));
}

/** A tab's label without its round and its count of files. */
function topicOf(label: string): string {
  return label.replace(/,? round \d+| \(.*/g, '');
}

/** Opens it beside the review page. Returns false when the evidence is that a file is *not* in the diff. */
export async function openEvidence(
  subject: ReviewedWork,
  evidence: Evidence,
  pageColumn: vscode.ViewColumn,
): Promise<boolean> {
  if (evidence.kind === 'note') return false;
  const line = evidence.kind === 'transcript' ? undefined : evidence.line;
  // Code needs more room than the page does.
  if (vscode.window.tabGroups.all.length === 1)
    await setLayout({ orientation: 0, groups: [{ size: 0.43 }, { size: 0.57 }] });
  const options: vscode.TextDocumentShowOptions = {
    viewColumn: pageColumn + 1,
    selection: line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined,
    preserveFocus: true,
  };
  const show = async (uri: vscode.Uri, label?: string): Promise<true> => {
    if (label) await vscode.commands.executeCommand('vscode.open', uri, options, label);
    else await vscode.window.showTextDocument(await vscode.workspace.openTextDocument(uri), options);
    return true;
  };
  if (evidence.kind === 'log') return show(evidenceUri(basename(evidence.file), { file: evidence.file }));
  if (evidence.kind === 'transcript') {
    return show(evidenceUri(`Transcript record ${evidence.line}.yaml`, { file: evidence.file, record: evidence.line }));
  }

  const name = posix.basename(evidence.path);
  // A file shows all that would land of it, but a removed line is counted in the round's own base.
  const isOlder = subject.whole?.earlier.some(({ audit }) => fileIn(audit.files, evidence.path));
  const whole = isOlder && evidence.side !== 'before' ? subject.whole : undefined;
  const file = fileIn((whole ?? subject.audit).files, evidence.path);
  if (!file) {
    const unchanged = fileUri(evidence.path, { ...subject.reference, side: 'after', revision: subject.tree });
    return line !== undefined && show(unchanged, `${name} (not changed)`);
  }
  const { before, after } = sidesOf({ ...subject, ...whole }, file);
  // An image's name would else bring up the image viewer, with only our line about it to show.
  if (file.kind === 'binary') return show(file.status === 'deleted' ? before : after);
  // A diff editor can only be opened at a line of the new version.
  if (file.status === 'deleted' || (line && evidence.side === 'before')) return show(before, `${name} (before)`);
  const title = `${name} (${subject.reference.task ? `round ${subject.round}` : subject.name})`;
  await vscode.commands.executeCommand('vscode.diff', before, after, title, options);
  return true;
}
