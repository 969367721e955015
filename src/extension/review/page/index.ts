import * as vscode from 'vscode';
import { inert, oneLine } from '../../../core/text';
import { showError } from '../../commands';
import { standings, type TaskStatus } from '../../seats/standing';
import { loadPage } from '../../webview-page';
import { explain } from '../../wording';
import type { Audits } from '../audits';
import type { Drafts } from '../comments/drafts';
import type { Gutter } from '../diff/gutter';
import { openDiff, openEvidence } from '../diff/open';
import type { AuditReference, ReviewedWork } from '../subject';
import { shownAudit } from './audit';
import { leastProvenFirst } from './files';
import { branchHeading, taskHeading } from './heading';
import { type FromPage, fromPageSchema, type PageState } from './messages';
import type { Viewed } from './viewed';

export interface PageServices {
  audits: Audits;
  drafts: Drafts;
  gutter: Gutter;
  viewed: Viewed;
  extension: vscode.Uri;
}

/** The editor's side of one review page. A hidden tab loses its page, and the next one asks for everything anew. */
export class ReviewPage {
  private readonly state: Partial<PageState> = {};
  /** What the page has of each part. Absent until it is ready. */
  private sent?: Map<string, string>;
  private subject?: ReviewedWork;
  private loads = 0;

  /** Without a round in `reference`, the page moves on to each new one. */
  constructor(
    private readonly panel: vscode.WebviewPanel,
    public reference: AuditReference,
    private readonly services: PageServices,
  ) {
    const { audits, drafts, extension } = services;
    let wasVisible = panel.visible;
    const listeners = vscode.Disposable.from(
      audits.onDidChange((concerns) => panel.visible && concerns(this.reference) && this.load()),
      audits.repositories.onDidChange(() => this.showHeading()),
      drafts.onDidChange(() => this.showHeading()),
      panel.onDidChangeViewState(() => {
        if (!panel.visible) this.sent = undefined;
        else if (!wasVisible) void this.load();
        wasVisible = panel.visible;
      }),
      panel.webview.onDidReceiveMessage((data) => this.receive(fromPageSchema.parse(data)).catch(showError)),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.sent = undefined;
      this.loads++;
    });
    loadPage(panel.webview, extension, 'review');
  }

  async show(reference: AuditReference, section?: PageState['reveal']['section']): Promise<void> {
    this.reference = reference;
    await this.load();
    if (section) this.update({ reveal: { section, at: Date.now() } });
  }

  private standing(): TaskStatus | undefined {
    const repository = this.services.audits.repositories.all.find(({ root }) => root === this.reference.root);
    return repository && standings(repository.overview).find(({ task }) => task.id === this.reference.task);
  }

  private async load(): Promise<void> {
    const { audits, gutter } = this.services;
    const { reference } = this;
    const load = ++this.loads;
    try {
      const repository = await audits.repository(reference.root);
      const subject = this.standing()?.task.rounds === 0 ? undefined : await audits.load(reference);
      if (load !== this.loads) return;
      this.subject = subject;
      this.showHeading();
      this.update({ reference, audit: subject ? shownAudit(subject) : 'There is no report yet.' });
      if (subject) gutter.show(subject);
      await this.showViewed();
      const { timeline = [] } = reference.task ? await repository.call('log', { task: reference.task }) : {};
      if (load === this.loads) this.update({ timeline: timeline.map(({ at, text }) => ({ at, text })) });
    } catch (error) {
      if (load === this.loads) this.update({ reference, audit: explain(error) });
    }
  }

  private showHeading(): void {
    const standing = this.standing();
    const comments = this.services.drafts.of(this.reference).map(({ place, text }) => ({ place: inert(place), text }));
    const heading = standing ? taskHeading(standing, comments) : this.subject && branchHeading(this.subject.name);
    if (!heading) return;
    this.panel.title = `Review: ${oneLine(heading.title, 28)}`;
    this.update({ heading });
  }

  private async showViewed(): Promise<void> {
    const { subject } = this;
    if (!subject) return;
    const { reference, tree, currentTree, stale, round, rounds } = subject;
    const { root: cwd, env, call } = await this.services.audits.repository(reference.root);
    const task = stale && round === rounds && this.standing()?.task.phase !== 'retired' && reference.task;
    const treeNow = async (): Promise<string> => (task ? (await call('diff', { task })).tree : (currentTree ?? tree));
    this.update({ viewed: await this.services.viewed.of({ cwd, env }, reference, treeNow) });
  }

  private update(change: Partial<PageState>): void {
    Object.assign(this.state, change);
    const { sent } = this;
    if (!sent) return;
    const news = Object.entries(change).filter(([part, value]) => {
      const [before, now] = [sent.get(part), JSON.stringify(value)];
      sent.set(part, now);
      return now !== before;
    });
    if (news.length > 0) void this.panel.webview.postMessage(Object.fromEntries(news));
    this.state.reveal = undefined;
  }

  private async receive(message: FromPage): Promise<void> {
    const { subject, reference } = this;
    const { drafts, viewed } = this.services;
    const column = this.panel.viewColumn ?? vscode.ViewColumn.One;
    switch (message.type) {
      case 'ready':
        this.sent = new Map();
        return this.update(this.state);
      case 'step':
        return vscode.commands.executeCommand(`pairWatch.${message.command}`, reference);
      case 'round':
        return this.show({ ...reference, round: message.round === subject?.rounds ? undefined : message.round });
      case 'comment':
        return drafts.open(drafts.of(reference)[message.index], column);
      case 'viewed':
        await viewed.set(reference, message.path, message.viewed ? subject?.tree : undefined);
        return this.showViewed();
      case 'evidence':
      case 'diff':
        if (!subject || (message.type === 'evidence' && (await openEvidence(subject, message.evidence, column))))
          return;
        return openDiff(
          `Diff: ${oneLine(subject.name, 28)}`,
          { ...subject, ...subject.whole },
          leastProvenFirst(subject),
        );
    }
  }
}
