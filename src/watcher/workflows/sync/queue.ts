import { basename, join } from 'node:path';
import * as z from 'zod';
import type { ToolCall } from '../../../agents/agent';
import { type Author, authors } from './authors';

export const changeSchema = z.object({
  path: z.string(),
  author: z.enum(authors),
  before: z.string().optional(),
  after: z.string().optional(),
  /** `after` is the text in the editor, not on disk. */
  unsaved: z.boolean().optional(),
  /** When it was sent in place of a call's result. The model reads that only after the rest of its reply has run. */
  sentAt: z.number().optional(),
});
export type Change = z.infer<typeof changeSchema>;

/** Someone who keeps typing must not keep the agent from working elsewhere. */
const BETWEEN_UNRELATED_REFUSALS_MS = 20_000;

/** Only a change that is known not to be the agent's own may stop its call. */
export const isOthers = (author: Author): boolean => author === 'person' || author === 'landing';

/** The changes that one session's model has yet to read. A landing's are shown only to stop a write over them. */
export class Queue {
  private readonly changes: Map<string, Change>;
  private refusedAt = 0;

  constructor(changes: Change[] = []) {
    this.changes = new Map(changes.filter(({ author }) => isOthers(author)).map((change) => [change.path, change]));
  }

  get all(): Change[] {
    return [...this.changes.values()];
  }

  /** The person's changes that have not been sent. */
  get byPerson(): Change[] {
    return this.all.filter(({ author, sentAt }) => author === 'person' && !sentAt);
  }

  add(change: Change): void {
    const earlier = this.changes.get(change.path);
    if (earlier?.author === 'person' && change.author !== 'person') return;
    const before = earlier?.author === change.author && !earlier.sentAt ? earlier.before : change.before;
    if (!isOthers(change.author) || before === change.after) this.changes.delete(change.path);
    else this.changes.set(change.path, { ...change, before });
  }

  markSaved(path: string): void {
    const change = this.changes.get(path);
    if (change) change.unsaved = undefined;
  }

  take(changes: Change[]): Change[] {
    for (const { path } of changes) this.changes.delete(path);
    return changes;
  }

  /** The changes that were sent and that this call could overwrite. A command could overwrite any. */
  sentBefore(call: ToolCall, folder: string): Change[] {
    return this.all.filter((change) => change.sentAt && (call.kind !== 'edit' || isAimedAt(call, folder, change)));
  }

  /** Forgets what the model has read. */
  confirm(sentUntil: number): void {
    this.take(this.all.filter(({ sentAt }) => sentAt && sentAt <= sentUntil));
  }

  /** What must be sent in place of running this call. */
  sendBefore(call: ToolCall, folder: string): Change[] {
    const isAimed = (change: Change): boolean => isAimedAt(call, folder, change);
    const due = this.all.filter((change) => !change.sentAt && (change.author === 'person' || isAimed(change)));
    const mayWait = Date.now() - this.refusedAt < BETWEEN_UNRELATED_REFUSALS_MS && !due.some(isAimed);
    if (due.length === 0 || mayWait) return [];
    this.refusedAt = Date.now();
    for (const change of due) change.sentAt = this.refusedAt;
    return due.sort((a, b) => Number(isAimed(b)) - Number(isAimed(a)));
  }
}

function isAimedAt(call: ToolCall, folder: string, { path }: Change): boolean {
  return call.kind === 'edit' ? call.paths.includes(join(folder, path)) : call.label.includes(basename(path));
}
