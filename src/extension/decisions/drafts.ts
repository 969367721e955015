import * as vscode from 'vscode';
import type { Draft } from './messages';

const KEY = 'decisionDrafts';
const MOST_KEPT = 50;

/** What is typed and not yet sent. The view and the panel share it, and it outlives both. */
export class Drafts implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<{ key: string; draft: Draft; source?: object }>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly storage: vscode.Memento) {}

  get all(): Record<string, Draft> {
    return this.storage.get(KEY, {});
  }

  set(key: string, draft: Draft, source?: object): void {
    const others = Object.entries(this.all).filter(([other]) => other !== key);
    void this.storage.update(KEY, Object.fromEntries([...others, [key, draft]].slice(-MOST_KEPT)));
    this.changed.fire({ key, draft, source });
  }

  dispose(): void {
    this.changed.dispose();
  }
}
