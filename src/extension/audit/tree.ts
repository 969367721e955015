import * as vscode from 'vscode';
import { describeError } from '../../core/errors';
import { inert } from '../../core/text';
import { plainText } from '../commands';
import type { AuditChange, Audits } from './audits';
import type { Drafts } from './drafts';
import { type Mark, outline, type Row } from './outline';
import { type AuditReference, type Subject, sameWork, staleness, titleOf, verdictOf } from './subject';
import { isOurs } from './uris';

const ICONS: Record<Mark, [icon: string, colour?: string]> = {
  good: ['pass', 'charts.green'],
  bad: ['error', 'errorForeground'],
  open: ['question', 'descriptionForeground'],
  warn: ['warning', 'problemsWarningIcon.foreground'],
  info: ['info', 'problemsInfoIcon.foreground'],
  idle: ['circle-slash', 'descriptionForeground'],
  running: ['loading~spin'],
  file: ['file'],
  diff: ['diff'],
  log: ['output'],
  transcript: ['history'],
  note: ['note'],
};

class Node extends vscode.TreeItem {
  /** Made only when the row is unfolded. */
  children = (): Node[] => [];
}

/** Shows the audit that the person chose last, or the one that was made last. */
export class AuditTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = vscode.window.createTreeView('pairWatch.audit', { treeDataProvider: this });
  /** What is followed. Without a round, it moves on to each new one. */
  reference?: AuditReference;
  subject?: Subject;
  private loads = 0;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly audits: Audits,
    private readonly drafts: Drafts,
  ) {
    this.listeners = vscode.Disposable.from(
      audits.onDidChange((change) => this.notice(change)),
      audits.repositories.onDidChange(() => {
        if (this.reference && !audits.repositories.all.some(({ root }) => root === this.reference?.root)) this.follow();
      }),
      drafts.onDidChange(() => this.changed.fire()),
    );
  }

  /** `loading` is that audit, if the caller is loading it anyway. */
  async follow(reference?: AuditReference, loading = reference && this.audits.load(reference)): Promise<void> {
    this.reference = reference;
    const load = ++this.loads;
    const result = await loading?.catch(describeError);
    if (load !== this.loads) return;
    const subject = typeof result === 'string' ? undefined : result;
    const same = JSON.stringify(subject) === JSON.stringify(this.subject);
    this.subject = subject;
    this.view.description = subject && plainText(titleOf(subject));
    const message = subject ? `Verdict: ${verdictOf(subject)}. ${staleness(subject) ?? ''}` : result;
    this.view.message = typeof message === 'string' ? plainText(message) : undefined;
    void vscode.commands.executeCommand('setContext', 'pairWatch.auditHasRounds', (subject?.rounds ?? 0) > 1);
    // The editor loses a click on a row that it is redrawing.
    if (!same) this.changed.fire();
  }

  getTreeItem(node: Node): Node {
    return node;
  }

  getChildren(parent?: Node): Node[] {
    if (parent) return parent.children();
    const { subject } = this;
    if (!subject) return [];
    return [...this.draftNodes(subject), ...nodesOf(outline(subject), subject)];
  }

  dispose(): void {
    for (const owned of [this.listeners, this.view, this.changed]) owned.dispose();
  }

  private notice({ reference, newRound }: AuditChange): void {
    if (this.reference && sameWork(this.reference, reference)) void this.follow(this.reference);
    else if (newRound && !(this.subject && isReading())) void this.follow(reference);
  }

  private draftNodes({ reference }: Subject): Node[] {
    const group = new Node('Your comments', vscode.TreeItemCollapsibleState.Expanded);
    const nodes = this.drafts.of(reference).map(({ text, place, uri, lines: [line = 0] }) => {
      const node = new Node(plainText(text, 200));
      const selection = new vscode.Range(line, 0, line, 0);
      node.description = plainText(place);
      node.iconPath = new vscode.ThemeIcon('comment');
      node.command = { title: 'Open', command: 'vscode.open', arguments: [vscode.Uri.parse(uri), { selection }] };
      return node;
    });
    group.children = () => nodes;
    group.description = `${nodes.length} not sent`;
    return nodes.length > 0 ? [group] : [];
  }
}

/** Another task's audit must not replace the one that the person has on screen. */
function isReading(): boolean {
  return vscode.window.visibleTextEditors.some(({ document }) => isOurs(document.uri));
}

/** Not as an unfolded row: a busy editor that loads a second unfolded level can leave the later groups empty. */
function withEvidenceBelow({ children = [], ...row }: Row): Row[] {
  return row.mark === 'bad' ? [row, ...children] : [{ ...row, children }];
}

function nodesOf(rows: Row[], subject: Subject, parentId?: string): Node[] {
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const stale = staleness(subject) !== undefined;
  const shown = parentId ? rows.flatMap(withEvidenceBelow) : rows;
  return shown.map(({ label, description, tooltip, mark, evidence, children = [] }, index) => {
    const node = new Node(plainText(label, 200), children.length === 0 ? None : parentId ? Collapsed : Expanded);
    node.id = parentId ? `${parentId}/${index}/${mark}` : `${JSON.stringify(subject.reference)}/${label}`;
    node.children = () => nodesOf(children, subject, node.id);
    node.description = description && plainText(description);
    node.tooltip = inert((tooltip ?? [label, description].filter(Boolean).join('\n')).slice(0, 2000));
    node.accessibilityInformation = {
      label: [node.label, node.description, stale && 'stale'].filter(Boolean).join(', '),
    };
    if (mark) {
      const [icon, colour] = stale ? [ICONS[mark][0], 'disabledForeground'] : ICONS[mark];
      node.iconPath = new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
    }
    if (evidence) {
      const target = [subject.reference, evidence];
      node.command = { title: 'Open Evidence', command: 'pairWatch.openEvidence', arguments: target };
    }
    return node;
  });
}
