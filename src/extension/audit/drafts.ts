import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { placeOf } from '../../core/receipt';
import { type AuditReference, sameWork } from './subject';
import { type FileVersion, queryOf, schemes } from './uris';

const MOST_QUOTED_CHARACTERS = 1000;

/** A line comment that has not been sent. */
export interface Draft {
  /** Its file, whose name sorts it among the others. */
  name: string;
  root: string;
  task?: string;
  uri: string;
  /** The first and last line, from 0. Empty for a comment on the whole file. */
  lines: number[];
  place: string;
  quote: string;
  text: string;
}

/**
 * The person's comments on diffs, each a file from the moment it is added until it has been sent. All windows share the
 * folder: a workspace's own storage moves whenever an earlier window, even one that is cut off, still holds it.
 */
export class Drafts implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly threads = new Map<Draft, vscode.CommentThread>();

  constructor(
    private readonly controller: vscode.CommentController,
    private readonly folder: string,
  ) {
    controller.options = { prompt: 'Comment for the seat', placeHolder: 'Kept until you send your comments together' };
    controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        uri.scheme === schemes.file && queryOf<FileVersion>(uri).task ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
  }

  /** Catches up with the folder, in which another window may have added or sent some. */
  read(roots: string[]): void {
    const names = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => name.endsWith('.json')) : [];
    const known = [...this.threads.keys()];
    const gone = known.filter(({ name }) => !names.includes(name));
    const added = names
      .filter((name) => !known.some((draft) => draft.name === name))
      .sort()
      .map((name): Draft => JSON.parse(readFileSync(join(this.folder, name), 'utf8')))
      .filter(({ root }) => roots.includes(root));
    for (const draft of added) this.show(draft);
    if (added.length > 0) this.announce();
    if (gone.length > 0) this.remove(gone);
  }

  of(reference: AuditReference): Draft[] {
    return [...this.threads.keys()].filter((draft) => sameWork(draft, reference));
  }

  async add({ thread, text }: vscode.CommentReply): Promise<void> {
    if (!text.trim()) return;
    const { uri, range } = thread;
    const { root, task, side } = queryOf<FileVersion>(uri);
    const lines = range ? [range.start.line, range.end.line] : [];
    const document = await vscode.workspace.openTextDocument(uri);
    const code = range && document.getText(new vscode.Range(range.start.line, 0, range.end.line + 1, 0));
    const place = placeOf({ path: uri.path.slice(1), line: range && range.start.line + 1 });
    const draft = {
      name: `${Date.now()}-${process.pid}.json`,
      root,
      task,
      uri: uri.toString(),
      lines,
      place: side === 'before' ? `${place} (before the change)` : place,
      quote: code?.slice(0, MOST_QUOTED_CHARACTERS) ?? '',
      text: text.trim(),
    };
    const { default: writeFile } = await import('write-file-atomic');
    mkdirSync(this.folder, { recursive: true });
    writeFile.sync(join(this.folder, draft.name), JSON.stringify(draft));
    this.show(draft);
    thread.dispose();
    this.announce();
  }

  withComment(comment: vscode.Comment): Draft[] {
    return [...this.threads].flatMap(([draft, { comments }]) => (comments.includes(comment) ? draft : []));
  }

  remove(drafts: Draft[]): void {
    for (const draft of drafts) {
      rmSync(join(this.folder, draft.name), { force: true });
      this.threads.get(draft)?.dispose();
      this.threads.delete(draft);
    }
    this.announce();
  }

  dispose(): void {
    this.changed.dispose();
  }

  private show(draft: Draft): void {
    const [first = 0, last = 0] = draft.lines;
    const thread = this.controller.createCommentThread(
      vscode.Uri.parse(draft.uri),
      new vscode.Range(first, 0, last, 0),
      [{ body: draft.text, mode: vscode.CommentMode.Preview, author: { name: 'You' }, contextValue: 'draft' }],
    );
    thread.label = 'Not sent yet';
    thread.contextValue = 'draft';
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.threads.set(draft, thread);
  }

  private announce(): void {
    void vscode.commands.executeCommand('setContext', 'pairWatch.hasComments', this.threads.size > 0);
    this.changed.fire();
  }
}
