import * as vscode from 'vscode';
import type { Evidence } from '../../core/audit';
import type { TaskView } from '../../core/views';
import { pickTask, registerCommand, type TaskReference } from '../commands';
import type { Repositories } from '../repositories';
import { Audits } from './audits';
import { registerComments } from './comments';
import { provideDocuments } from './documents';
import { Drafts } from './drafts';
import { Findings } from './findings';
import { Opener } from './opener';
import { Reports } from './report';
import { type AuditReference, verdictOf } from './subject';
import { AuditTree } from './tree';

type Argument = Partial<TaskReference> | undefined;

export function registerAudit(context: vscode.ExtensionContext, repositories: Repositories): void {
  const controller = vscode.comments.createCommentController('pairWatch', 'Pair Watch');
  const audits = new Audits(repositories);
  const drafts = new Drafts(controller, vscode.Uri.joinPath(context.globalStorageUri, 'comments').fsPath);
  const findings = new Findings(controller);
  const tree = new AuditTree(audits, drafts);
  const reports = new Reports(audits, findings);
  const open = new Opener(audits, tree, reports, findings);
  const refreshing = audits.onDidLoad((subject) => findings.refresh(subject));
  context.subscriptions.push(controller, audits, drafts, tree, reports, refreshing, provideDocuments(audits));
  registerComments(context, repositories, drafts, tree);

  /** The named task, else what the view shows, else the person's choice. */
  async function pick(argument: Argument, fits: (task: TaskView) => boolean): Promise<AuditReference | undefined> {
    if (!argument?.task && tree.view.visible && tree.subject) return tree.reference;
    const picked = await pickTask(repositories, argument, fits);
    return picked && { root: picked.repository.root, task: picked.task.id };
  }
  const onAudit = (id: string, leastRounds: number, act: (reference: AuditReference) => Promise<void>): void =>
    registerCommand(context, id, async (argument: Argument) => {
      const reference = await pick(argument, ({ rounds }) => rounds >= leastRounds);
      if (reference) await act(reference);
    });

  onAudit('pairWatch.openAudit', 1, (reference) => open.audit(reference));
  onAudit('pairWatch.auditSinceLastRound', 2, (reference) => open.sinceLastRound(reference));
  onAudit('pairWatch.pickRound', 2, async (reference) => {
    const round = await pickRound(audits, reference);
    if (round) await open.audit(round);
  });
  registerCommand(context, 'pairWatch.selectAudit', ({ root, task }: TaskReference) => tree.follow({ root, task }));
  registerCommand(context, 'pairWatch.openEvidence', (reference: AuditReference, evidence: Evidence) =>
    open.evidence(reference, evidence),
  );
  registerCommand(context, 'pairWatch.openChanges', async (argument: Argument) => {
    const picked = await pickTask(repositories, argument);
    if (picked) await open.liveChanges(picked.repository.root, picked.task.id);
  });
  registerCommand(context, 'pairWatch.auditBranch', async () => {
    const reference = await (await import('./branch')).auditBranch(audits);
    if (!reference) return;
    await vscode.commands.executeCommand('pairWatch.audit.focus');
    await open.audit(reference);
  });
}

async function pickRound(audits: Audits, reference: AuditReference): Promise<AuditReference | undefined> {
  const newest = { ...reference, round: undefined };
  const { round: last } = await audits.load(newest);
  const rounds = await Promise.allSettled(
    Array.from({ length: last }, (_, back) => audits.load({ ...reference, round: last - back })),
  );
  // A round that was cancelled before its audit has nothing to show.
  const items = rounds
    .flatMap((result) => (result.status === 'fulfilled' ? result.value : []))
    .map((subject) => ({
      label: `Round ${subject.round}`,
      description: verdictOf(subject),
      reference: subject.round === last ? newest : subject.reference,
    }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which round?' }))?.reference;
}
