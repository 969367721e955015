import * as vscode from 'vscode';
import { inert } from '../../core/text';
import { changedFile, sidesOf } from './diffs';
import { type Remark, remarksOf, type Subject, sameWork, staleness } from './subject';
import { fileUri } from './uris';

/** The gravest get a thread each. The Audit view lists them all. */
const MOST_THREADS = 300;
const SEVERITY_NAMES = { block: 'Blocking', warn: 'Warning', info: 'Note' };

interface Shown {
  subject: Subject;
  signature: string;
  threads: vscode.CommentThread[];
}

/** Findings as comment threads, for the round of each task that the person opened last. */
export class Findings {
  private shown: Shown[] = [];

  constructor(private readonly controller: vscode.CommentController) {}

  show(subject: Subject): void {
    const remarks = remarksOf(subject);
    const signature = JSON.stringify([subject.reference, subject.tree, remarks, staleness(subject)]);
    const earlier = this.shownFor(subject);
    if (earlier?.signature === signature) return;
    for (const thread of earlier?.threads ?? []) thread.dispose();
    const threads = remarks.slice(0, MOST_THREADS).flatMap((remark) => this.threadOf(remark, subject) ?? []);
    this.shown = [...this.shown.filter((other) => other !== earlier), { subject, signature, threads }];
  }

  /** Brings threads that are already shown up to date, as when the review arrives. */
  refresh(subject: Subject): void {
    if (this.shownFor(subject)?.subject.round === subject.round) this.show(subject);
  }

  /** For editors that a reload has brought back without their threads. */
  restore(subject: Subject): void {
    if (!this.shownFor(subject)) this.show(subject);
  }

  private shownFor({ reference }: Subject): Shown | undefined {
    return this.shown.find(({ subject }) => sameWork(subject.reference, reference));
  }

  private threadOf(remark: Remark, subject: Subject): vscode.CommentThread | undefined {
    const { path, message, severity, source, evidence = [] } = remark;
    const file = changedFile(subject, path);
    if (!path || !(file || remark.line)) return undefined;
    const removed = evidence.find(
      (item) => item.kind === 'diff' && item.side === 'before' && item.line === remark.line,
    );
    // An inline diff shows no threads of the old version, so a removed line is quoted at the head of the new one.
    const line = removed || file?.status === 'deleted' ? undefined : remark.line;
    const uri = file
      ? sidesOf(subject, file).after
      : fileUri(path, { ...subject.reference, side: 'after', revision: subject.tree });
    const stale = staleness(subject) !== undefined;
    const comment: vscode.Comment = {
      // A string, unlike a MarkdownString, is shown as it is.
      body: inert(removed && !message.includes(removed.text) ? `${message}\n\n${removed.text}` : message),
      mode: vscode.CommentMode.Preview,
      author: { name: source === 'review' ? 'Reviewer' : 'Audit' },
      label: source === 'review' ? undefined : source,
    };
    // No range means the whole file. The editor takes that only at creation, though its types do not say so.
    const range = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
    const thread = this.controller.createCommentThread(uri, range as vscode.Range, [comment]);
    thread.label = SEVERITY_NAMES[severity] + (stale ? ' (stale)' : '');
    thread.canReply = false;
    const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;
    thread.collapsibleState = severity === 'info' ? Collapsed : Expanded;
    return thread;
  }
}
