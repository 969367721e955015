import * as vscode from 'vscode';
import type { Evidence } from '../../core/audit';
import { PairWatchError } from '../../core/errors';
import type { Audits } from './audits';
import { type Comparison, openDiff, openEvidence } from './diffs';
import type { Findings } from './findings';
import type { Reports } from './report';
import { type AuditReference, remarksOf, type Subject, titleOf } from './subject';
import type { AuditTree } from './tree';

/** Opens an audit's editors, and keeps the tree and the findings' threads in step with them. */
export class Opener {
  constructor(
    private readonly audits: Audits,
    private readonly tree: AuditTree,
    private readonly reports: Reports,
    private readonly findings: Findings,
  ) {}

  async audit(reference: AuditReference): Promise<void> {
    const subject = await this.besideReport(reference);
    // Files with findings come first: they are what to read, and a very long diff is cut short.
    const remarked = new Set(remarksOf(subject).map(({ path }) => path));
    const files = subject.audit.files.toSorted((a, b) => Number(remarked.has(b.path)) - Number(remarked.has(a.path)));
    await openDiff(`Audit: ${titleOf(subject)}`, subject, files);
  }

  async sinceLastRound(reference: AuditReference): Promise<void> {
    const { previousTree, name } = await this.audits.load(reference);
    if (!previousTree) throw new PairWatchError('input', `This is the first round of ${name}.`, 'Use Open Audit.');
    const subject = await this.besideReport(reference);
    await this.compare(`Since round ${subject.round - 1}: ${name}`, { ...subject, base: previousTree });
  }

  async liveChanges(root: string, task: string): Promise<void> {
    const { base, tree } = await (await this.audits.repository(root)).call('diff', { task });
    await this.compare(`Changes: ${task}`, { reference: { root, task }, base, tree });
  }

  async evidence(reference: AuditReference, evidence: Evidence): Promise<void> {
    const subject = await this.audits.load(reference);
    this.findings.show(subject);
    if (await openEvidence(subject, evidence)) return;
    await this.audit(reference.round === subject.rounds ? { ...reference, round: undefined } : reference);
  }

  /** Opens the report, and makes the group beside it the active one. */
  private async besideReport(reference: AuditReference): Promise<Subject> {
    const loading = this.audits.load(reference);
    const [subject] = await Promise.all([loading, this.tree.follow(reference, loading)]);
    const unsplit = vscode.window.tabGroups.all.length === 1;
    this.findings.show(subject);
    await this.reports.open(subject);
    if (unsplit) {
      const layout = { orientation: 0, groups: [{ size: 0.35 }, { size: 0.65 }] };
      await vscode.commands.executeCommand('vscode.setEditorLayout', layout);
    }
    await vscode.commands.executeCommand('workbench.action.focusSecondEditorGroup');
    return subject;
  }

  private async compare(title: string, comparison: Comparison): Promise<void> {
    const { reference, base, tree } = comparison;
    const [{ changedFiles }, { root, env }] = await Promise.all([
      import('./versions'),
      this.audits.repository(reference.root),
    ]);
    await openDiff(title, comparison, await changedFiles({ cwd: root, env }, base, tree));
  }
}
