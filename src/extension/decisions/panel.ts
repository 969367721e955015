import * as vscode from 'vscode';
import { PairWatchError } from '../../core/errors';
import { oneLine } from '../../core/text';
import { showError } from '../commands';
import type { Repositories } from '../repositories';
import type { UnsentComments } from '../review/comments/unsent';
import { loadPage } from '../webview-page';
import { explain } from '../wording';
import type { Drafts } from './drafts';
import { type Entry, inbox } from './inbox';
import { closedItemOf, itemOf, wordsOf } from './items';
import { type FromPanel, fromPanelSchema, type ToPanel } from './messages';

const HISTORY_LENGTH = 50;
const LINK_COMMANDS = {
  terminal: 'pairWatch.openTerminal',
  review: 'pairWatch.openReview',
  wide: 'pairWatch.openDecisions',
};

/** The editor's side of the Decisions view or panel. A hidden one loses its page, and the next one asks for everything anew. */
export class Panel {
  private pageReady = false;
  private sentInbox?: string;
  private historyOf?: string;
  private wantedFocus?: string;

  constructor(
    private readonly view: vscode.WebviewView | vscode.WebviewPanel,
    private readonly repositories: Repositories,
    private readonly drafts: Drafts,
    private readonly comments: UnsentComments,
    extension: vscode.Uri,
  ) {
    const listeners = vscode.Disposable.from(
      repositories.onDidChange(() => this.update()),
      drafts.onDidChange(({ key, draft, source }) => source !== this && this.post({ type: 'draft', key, draft })),
      ('viewColumn' in view ? view.onDidChangeViewState : view.onDidChangeVisibility)(() => {
        if (!view.visible) this.pageReady = false;
      }),
      view.webview.onDidReceiveMessage((data) => this.receive(fromPanelSchema.parse(data)).catch(showError)),
    );
    view.onDidDispose(() => {
      listeners.dispose();
      this.pageReady = false;
    });
    loadPage(view.webview, extension, 'decisions');
    this.update();
  }

  focus(key: string): void {
    this.wantedFocus = key;
    this.update();
  }

  private update(): void {
    const { all } = this.repositories;
    const entries = inbox(all);
    if (!('viewColumn' in this.view)) this.view.description = entries.length ? `${entries.length} open` : undefined;
    if (!this.pageReady) return;
    const items = entries.map((entry) => itemOf(entry, all.length > 1));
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
      this.post({ type: 'setup', wide: 'viewColumn' in this.view, drafts: this.drafts.all });
      return this.update();
    }
    if (message.type === 'draft') return this.drafts.set(message.key, message.draft, this);
    const { key } = message;
    try {
      const entry = inbox(this.repositories.all).find((open) => open.key === key);
      if (!entry) throw new PairWatchError('refused', 'This decision was closed in the meantime.');
      const { repository, decision } = entry;
      if (message.type === 'open') {
        const { id, task, seat } = decision;
        return await vscode.commands.executeCommand(LINK_COMMANDS[message.link], {
          root: repository.root,
          task,
          seat,
          decision: id,
        });
      }
      const lands =
        message.type === 'answer' &&
        decision.kind === 'land' &&
        decision.choices.some(({ id, risky }) => id === message.choice && risky);
      if (lands && !(await this.comments.mayLand({ root: repository.root, task: decision.task })))
        throw new PairWatchError('refused', 'Nothing was landed.');
      if (message.type === 'answer') await answer(entry, message);
      else await repository.call('defer', { decision: decision.id });
      this.post({ type: 'outcome', key });
      if (message.type === 'answer') this.drafts.set(key, { ticked: [], text: '' });
    } catch (error) {
      if (!this.pageReady) throw error;
      this.post({ type: 'outcome', key, error: explain(error) });
    }
  }

  private post(message: ToPanel): void {
    if (this.pageReady) void this.view.webview.postMessage(message);
  }
}

async function answer(
  { repository, decision }: Entry,
  { choice, draft }: Extract<FromPanel, { type: 'answer' }>,
): Promise<void> {
  const text = wordsOf(decision, draft);
  const closed = await repository.call('answer', { decision: decision.id, choice, text });
  const chosen = decision.choices.find(({ id, words }) => id === choice && words !== 'required');
  // A decision that was already closed comes back with the answer that closed it.
  if (closed.answer === [chosen?.label, text].filter(Boolean).join(': ')) return;
  const first = closed.answer === undefined ? 'withdrawn' : `answered "${oneLine(closed.answer)}" in the ${closed.by}`;
  throw new PairWatchError('refused', `Not sent: this was already ${first}.`);
}
