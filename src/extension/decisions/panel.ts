import * as vscode from 'vscode';
import { describeError, PairWatchError } from '../../core/errors';
import { oneLine } from '../../core/text';
import { showError } from '../commands';
import type { Repositories } from '../repositories';
import { answerText, closedItemOf, type Entry, inbox, itemOf } from './inbox';
import { type FromPanel, fromPanelSchema, type Reply, type ToPanel } from './messages';
import { loadPage } from './page';

const HISTORY_LENGTH = 50;
const LINK_COMMANDS = { terminal: 'pairWatch.openTerminal', audit: 'pairWatch.openAudit' };

/** The editor's side of the Decisions view. A hidden view loses its page, and the next one asks for everything anew. */
export class Panel {
  private pageReady = false;
  private sentInbox?: string;
  private historyOf?: string;
  private wantedFocus?: string;

  constructor(
    private readonly view: vscode.WebviewView,
    private readonly repositories: Repositories,
    extension: vscode.Uri,
  ) {
    const listeners = vscode.Disposable.from(
      repositories.onDidChange(() => this.update()),
      view.onDidChangeVisibility(() => {
        if (!view.visible) this.pageReady = false;
      }),
      view.webview.onDidReceiveMessage((data) => this.receive(fromPanelSchema.parse(data)).catch(showError)),
    );
    view.onDidDispose(() => listeners.dispose());
    loadPage(view.webview, extension);
    this.update();
  }

  focus(key: string): void {
    this.wantedFocus = key;
    this.update();
  }

  private update(): void {
    const { all } = this.repositories;
    const items = inbox(all).map((entry) => itemOf(entry, all.length > 1));
    this.view.description = items.length ? `${items.length} open` : undefined;
    if (!this.pageReady) return;
    const problems = all.flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : []));
    const message: ToPanel = { type: 'inbox', items, problems };
    const text = JSON.stringify(message);
    if (text !== this.sentInbox) this.post(message);
    this.sentInbox = text;
    if (this.wantedFocus) this.post({ type: 'focus', key: this.wantedFocus });
    this.wantedFocus = undefined;
    void this.sendHistory(items.map(({ key }) => key));
  }

  private async sendHistory(openKeys: string[]): Promise<void> {
    const { all } = this.repositories;
    // Asking would start a watcher, which a repository without tasks does not need.
    const used = all.filter(({ overview, problem }) => overview.tasks.length > 0 && !problem);
    const cause = JSON.stringify([used.map(({ root }) => root), openKeys]);
    if (cause === this.historyOf) return;
    this.historyOf = cause;
    const lists = await Promise.allSettled(
      used.map(async (repository) => {
        const closed = await repository.call('history', { limit: HISTORY_LENGTH });
        return closed.map((decision) => closedItemOf(repository, decision, all.length > 1));
      }),
    );
    if (cause !== this.historyOf) return;
    if (lists.some(({ status }) => status === 'rejected')) this.historyOf = undefined;
    const items = lists.flatMap((list) => (list.status === 'fulfilled' ? list.value : []));
    this.post({ type: 'history', items: items.sort((a, b) => b.closedAt - a.closedAt).slice(0, HISTORY_LENGTH) });
  }

  private async receive(message: FromPanel): Promise<void> {
    if (message.type === 'ready') {
      await this.repositories.ready;
      this.pageReady = true;
      this.sentInbox = this.historyOf = undefined;
      return this.update();
    }
    const { key } = message;
    try {
      const entry = inbox(this.repositories.all).find((open) => open.key === key);
      if (!entry) throw new PairWatchError('refused', 'This decision was closed in the meantime.');
      const { repository, decision } = entry;
      if (message.type === 'open') {
        const { task, seat } = decision;
        return await vscode.commands.executeCommand(LINK_COMMANDS[message.link], { root: repository.root, task, seat });
      }
      if (message.type === 'answer') await answer(entry, message.reply);
      else await repository.call('defer', { decision: decision.id });
      this.post({ type: 'outcome', key });
    } catch (error) {
      if (!this.pageReady) throw error;
      this.post({ type: 'outcome', key, error: describeError(error) });
    }
  }

  private post(message: ToPanel): void {
    if (this.pageReady) void this.view.webview.postMessage(message);
  }
}

async function answer({ repository, decision }: Entry, reply: Reply): Promise<void> {
  const text = answerText(decision, reply);
  const closed = await repository.call('answer', { decision: decision.id, text });
  // The watcher matches options in any letter case.
  if (closed.answer?.trim().toLowerCase() === text.trim().toLowerCase()) return;
  const first = closed.answer === undefined ? 'withdrawn' : `answered "${oneLine(closed.answer)}" in the ${closed.by}`;
  throw new PairWatchError('refused', `Not sent: this was already ${first}.`);
}
