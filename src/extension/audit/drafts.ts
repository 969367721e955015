import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { placeOf } from '../../core/receipt';
import { type AuditReference, sameWork } from './subject';
import { type FileVersion, queryOf, schemes } from './uris';

const MOST_QUOTED_CHARACTERS = 1000;

/** A line comment that has not been sent. */
export interface Draft {
  root: string;
  task?: string;
  uri: string;
  /** The first and last line, from 0. Empty for a comment on the whole file. */
  lines: number[];
  place: string;
  quote: string;
  text: string;
}

/** The person's comments on diffs. They are on disk from the moment they are added until they have been sent. */
export class Drafts implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly threads = new Map<Draft, vscode.CommentThread>();

  constructor(
    private readonly controller: vscode.CommentController,
    private readonly file: string,
  ) {
    controller.options = { prompt: 'Comment for the seat', placeHolder: 'Kept until you send your comments together' };
    controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        uri.scheme === schemes.file && queryOf<FileVersion>(uri).task ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
  }

  restore(): void {
    if (!existsSync(this.file)) return;
    for (const draft of JSON.parse(readFileSync(this.file, 'utf8')) as Draft[]) this.show(draft);
    this.announce();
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
    this.show({
      root,
      task,
      uri: uri.toString(),
      lines,
      place: side === 'before' ? `${place} (before the change)` : place,
      quote: code?.slice(0, MOST_QUOTED_CHARACTERS) ?? '',
      text: text.trim(),
    });
    thread.dispose();
    await this.save();
  }

  withComment(comment: vscode.Comment): Draft[] {
    return [...this.threads].flatMap(([draft, { comments }]) => (comments.includes(comment) ? draft : []));
  }

  async remove(drafts: Draft[]): Promise<void> {
    for (const draft of drafts) {
      this.threads.get(draft)?.dispose();
      this.threads.delete(draft);
    }
    await this.save();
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

  private async save(): Promise<void> {
    const { default: writeFile } = await import('write-file-atomic');
    mkdirSync(dirname(this.file), { recursive: true });
    writeFile.sync(this.file, JSON.stringify([...this.threads.keys()]));
    this.announce();
  }

  private announce(): void {
    void vscode.commands.executeCommand('setContext', 'pairWatch.hasComments', this.threads.size > 0);
    this.changed.fire();
  }
}
