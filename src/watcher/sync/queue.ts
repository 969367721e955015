import { basename, join } from 'node:path';
import * as z from 'zod';
import type { ToolCall } from '../../agents/agent';
import { type Author, authors } from './authors';

export const changeSchema = z.object({
  path: z.string(),
  author: z.enum(authors),
  before: z.string().optional(),
  after: z.string().optional(),
  /** `after` is the text in the editor, not on disk. */
  unsaved: z.boolean().optional(),
});
export type Change = z.infer<typeof changeSchema>;

/** Someone who keeps typing must not keep the agent from working elsewhere. */
const BETWEEN_UNRELATED_REFUSALS_MS = 20_000;

export const isOurs = (author: Author): boolean => author === 'agent' || author === 'watcher';

/** The changes that one session has yet to be shown. Those of unsure origin are shown only to stop a write over them. */
export class Queue {
  private readonly changes: Map<string, Change>;
  private refusedAt = 0;

  constructor(changes: Change[] = []) {
    this.changes = new Map(changes.map((change) => [change.path, change]));
  }

  get all(): Change[] {
    return [...this.changes.values()];
  }

  get byPerson(): Change[] {
    return this.all.filter(({ author }) => author === 'person');
  }

  add(change: Change): void {
    const earlier = this.changes.get(change.path);
    if (earlier?.author === 'person' && change.author !== 'person') return;
    const before = earlier?.author === change.author ? earlier.before : change.before;
    if (isOurs(change.author) || before === change.after) this.changes.delete(change.path);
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

  /** What must be shown in place of running this call. */
  takeBefore(call: ToolCall, folder: string): Change[] {
    const isAimedAt = ({ path }: Change): boolean =>
      call.kind === 'edit' ? call.paths.includes(join(folder, path)) : call.label.includes(basename(path));
    const due = this.all.filter((change) => change.author === 'person' || isAimedAt(change));
    const mayWait = Date.now() - this.refusedAt < BETWEEN_UNRELATED_REFUSALS_MS && !due.some(isAimedAt);
    if (due.length === 0 || mayWait) return [];
    this.refusedAt = Date.now();
    return this.take(due.sort((a, b) => Number(isAimedAt(b)) - Number(isAimedAt(a))));
  }
}
