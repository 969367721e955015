import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { type FileVersion, queryOf, schemes } from '../diff/uris';
import { type AuditReference, workKey } from '../subject';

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
  /** A double click submits the same form twice. */
  private readonly submitted = new WeakSet<vscode.CommentThread>();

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

  /** Catches up with the folder, in which another window may have added, edited or sent some. */
  read(roots: string[]): void {
    const names = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => name.endsWith('.json')) : [];
    const saved = names
      .sort()
      .map((name): Draft => JSON.parse(readFileSync(join(this.folder, name), 'utf8')))
      .filter(({ root }) => roots.includes(root));
    const known = [...this.threads.keys()];
    const isIn = (drafts: Draft[], { name, text }: Draft): boolean =>
      drafts.some((other) => other.name === name && other.text === text);
    const added = saved.filter((draft) => !isIn(known, draft));
    const gone = known.filter((draft) => !isIn(saved, draft));
    for (const draft of gone) this.hide(draft);
    for (const draft of added) this.show(draft);
    if (added.length + gone.length > 0) this.announce();
  }

  of(reference: AuditReference): Draft[] {
    return [...this.threads.keys()].filter((draft) => workKey(draft) === workKey(reference));
  }

  async add({ thread, text }: vscode.CommentReply): Promise<void> {
    if (!text.trim() || this.submitted.has(thread)) return;
    this.submitted.add(thread);
    await this.take(thread, text).catch((error) => {
      this.submitted.delete(thread);
      throw error;
    });
  }

  private async take(thread: vscode.CommentThread, text: string): Promise<void> {
    const { uri, range } = thread;
    const { root, task, side } = queryOf<FileVersion>(uri);
    const lines = range ? [range.start.line, range.end.line] : [];
    const document = await vscode.workspace.openTextDocument(uri);
    const code = range && document.getText(new vscode.Range(range.start.line, 0, range.end.line + 1, 0));
    const place = [uri.path.slice(1), [...new Set(lines)].map((line) => line + 1).join('-')].filter(Boolean).join(':');
    const draft = {
      name: `${Date.now()}-${randomUUID()}.json`,
      root,
      task,
      uri: uri.toString(),
      lines,
      place: side === 'before' ? `${place} (before the change)` : place,
      quote: code?.slice(0, MOST_QUOTED_CHARACTERS) ?? '',
      text: text.trim(),
    };
    await this.write(draft);
    this.show(draft);
    thread.dispose();
    this.announce();
  }

  async open(draft: Draft | undefined, pageColumn: vscode.ViewColumn): Promise<void> {
    if (!draft) return;
    const [line = 0] = draft.lines;
    const options = { selection: new vscode.Range(line, 0, line, 0), viewColumn: pageColumn + 1 };
    await vscode.commands.executeCommand('vscode.open', vscode.Uri.parse(draft.uri), options);
  }

  withComment(comment: vscode.Comment): Draft[] {
    return [...this.threads].flatMap(([draft, { comments }]) => (comments.includes(comment) ? draft : []));
  }

  isBeingEdited(draft: Draft): boolean {
    return this.threads.get(draft)?.comments[0]?.mode === vscode.CommentMode.Editing;
  }

  /** Turns a comment into a text box, or back into what was last saved. */
  setEditing(comment: vscode.Comment, editing: boolean): void {
    for (const draft of this.withComment(comment)) this.draw(draft, editing);
  }

  /** The editor has put the new words into the comment's body. With none left, it is deleted. */
  async save(comment: vscode.Comment): Promise<void> {
    const text = (typeof comment.body === 'string' ? comment.body : comment.body.value).trim();
    if (!text) return this.remove(this.withComment(comment));
    for (const draft of this.withComment(comment)) {
      await this.write({ ...draft, text });
      draft.text = text;
      this.draw(draft, false);
    }
    this.announce();
  }

  remove(drafts: Draft[]): void {
    for (const draft of drafts) {
      rmSync(join(this.folder, draft.name), { force: true });
      this.hide(draft);
    }
    this.announce();
  }

  dispose(): void {
    this.changed.dispose();
  }

  private async write(draft: Draft): Promise<void> {
    const { default: writeFile } = await import('write-file-atomic');
    mkdirSync(this.folder, { recursive: true });
    writeFile.sync(join(this.folder, draft.name), JSON.stringify(draft));
  }

  private draw(draft: Draft, editing: boolean): void {
    const thread = this.threads.get(draft);
    const mode = editing ? vscode.CommentMode.Editing : vscode.CommentMode.Preview;
    if (thread) thread.comments = [{ body: draft.text, mode, author: { name: 'You' }, contextValue: 'draft' }];
  }

  private show(draft: Draft): void {
    const [first = 0, last = 0] = draft.lines;
    const thread = this.controller.createCommentThread(
      vscode.Uri.parse(draft.uri),
      new vscode.Range(first, 0, last, 0),
      [],
    );
    thread.label = 'Not sent yet';
    thread.contextValue = 'draft';
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.threads.set(draft, thread);
    this.draw(draft, false);
  }

  private hide(draft: Draft): void {
    this.threads.get(draft)?.dispose();
    this.threads.delete(draft);
  }

  private announce(): void {
    this.changed.fire();
  }
}
