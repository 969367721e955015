import * as vscode from 'vscode';
import { plainText } from '../commands';
import { nameOf } from '../names';
import type { Repositories } from '../repositories';
import { type Entry, inbox } from './inbox';

/** Decisions that arrive this close together share a notification. */
const GATHER_MS = 1000;
/** About as long as a notification stays on screen, so that ours never pile up. */
const QUIET_MS = 15_000;

/** Tells of each new decision at most once, and only when the panel is not there to show it. */
export class Notifier implements vscode.Disposable {
  /** What was open before this window loaded is on the badge, and a reload must not tell of it again. */
  private readonly since = Date.now();
  private readonly known = new Set<string>();
  private quietUntil = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly repositories: Repositories,
    private readonly panelVisible: () => boolean,
  ) {}

  update(): void {
    if (this.silent()) this.take();
    else if (this.fresh().length > 0) {
      this.timer ??= setTimeout(() => this.announce(), Math.max(GATHER_MS, this.quietUntil - Date.now()));
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private silent(): boolean {
    return this.panelVisible() || !vscode.workspace.getConfiguration('pairWatch').get('notifications');
  }

  private fresh(): Entry[] {
    return inbox(this.repositories.all).filter(
      ({ key, decision }) => decision.openedAt >= this.since && !decision.deferred && !this.known.has(key),
    );
  }

  private take(): Entry[] {
    const entries = this.fresh();
    for (const { key } of entries) this.known.add(key);
    return entries;
  }

  private async announce(): Promise<void> {
    this.timer = undefined;
    const entries = this.take();
    const [first] = entries;
    if (!first || this.silent()) return;
    this.quietUntil = Date.now() + QUIET_MS;
    const { repository, decision } = first;
    const tasks = [...new Set(entries.map(nameOfTask))].join(', ');
    const text = entries.length > 1 ? `${entries.length} decisions wait: ${tasks}` : `${tasks}: ${decision.question}`;
    const choice = await vscode.window.showInformationMessage(plainText(text, 200), 'Show', 'Turn Off Notifications');
    if (choice === 'Show') {
      await vscode.commands.executeCommand('pairWatch.focusDecision', { root: repository.root, decision: decision.id });
    } else if (choice) {
      await vscode.workspace.getConfiguration('pairWatch').update('notifications', false, true);
    }
  }
}

function nameOfTask({ repository, decision: { task: id } }: Entry): string {
  return nameOf(repository.overview.tasks.find((task) => task.id === id) ?? { id, goal: '' }, 40);
}
