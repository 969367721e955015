import * as vscode from 'vscode';
import { PairWatchError } from '../../core/errors';
import { oneLine } from '../../core/text';
import { pickTask, registerCommand } from '../commands';
import { nameOf } from '../names';
import type { Repositories } from '../repositories';
import { Audits } from './audits';
import { registerComments } from './comments';
import { Drafts } from './comments/drafts';
import { UnsentComments } from './comments/unsent';
import { provideDocuments } from './diff/documents';
import { Gutter } from './diff/gutter';
import { type Comparison, openDiff } from './diff/open';
import { Viewed } from './page/viewed';
import { Pages } from './pages';
import type { AuditReference } from './subject';

type Argument = Partial<AuditReference> | undefined;

export function registerReview(
  context: vscode.ExtensionContext,
  repositories: Repositories,
): { pages: Pages; comments: UnsentComments } {
  const { extensionUri: extension, globalStorageUri, globalState } = context;
  const stored = (name: string): string => vscode.Uri.joinPath(globalStorageUri, name).fsPath;
  const controller = vscode.comments.createCommentController('pairWatch', 'Pair Watch');
  const audits = new Audits(repositories, stored('branch-audits'));
  const drafts = new Drafts(controller, stored('comments'));
  const gutter = new Gutter(audits, extension);
  const pages = new Pages({ audits, drafts, gutter, extension, viewed: new Viewed(globalState) });
  context.subscriptions.push(controller, audits, drafts, gutter, pages, provideDocuments(audits));
  registerComments(context, repositories, drafts, () => pages.active);

  /** Acts on the named task, or else on the person's choice among those with enough rounds. */
  const onTask = (id: string, leastRounds: number, act: (reference: AuditReference) => Promise<void>): void =>
    registerCommand(context, id, async (argument: Argument) => {
      const picked = await pickTask(repositories, argument, ({ rounds }) => rounds >= leastRounds);
      if (picked) await act({ root: picked.repository.root, task: picked.task.id, round: argument?.round });
    });

  async function compare(title: string, comparison: Comparison): Promise<void> {
    const { root: cwd, env } = await audits.repository(comparison.reference.root);
    const { diffTrees } = await import('../../system/git-diff');
    await openDiff(
      title,
      comparison,
      await diffTrees({ cwd, env }, comparison.base, comparison.tree, { renames: true }),
    );
  }

  onTask('pairWatch.openReview', 1, (reference) => pages.open(reference));
  onTask('pairWatch.openAudit', 1, (reference) => pages.open(reference));
  onTask('pairWatch.timeline', 0, (reference) => pages.open(reference, 'timeline'));
  onTask('pairWatch.pickRound', 2, async (reference) => {
    const [{ history }, { roundResult }] = await Promise.all([audits.load(reference), import('./page/verdict')]);
    const items = history.map((summary, index) => ({
      label: `Round ${index + 1}`,
      description: roundResult(summary).text,
      round: index + 1 < history.length ? index + 1 : undefined,
    }));
    const picked = await vscode.window.showQuickPick(items.reverse(), { placeHolder: 'Which round?' });
    if (picked) await pages.open({ ...reference, round: picked.round });
  });
  onTask('pairWatch.auditSinceLastRound', 2, async (reference) => {
    const subject = await audits.load(reference);
    const { previousTree: base, round, name } = subject;
    if (!base) throw new PairWatchError('input', 'This is the first round.', 'Use Open Review.');
    gutter.show(subject);
    await compare(`Since round ${round - 1}: ${oneLine(name, 28)}`, { ...subject, base });
  });
  registerCommand(context, 'pairWatch.openChanges', async (argument: Argument) => {
    const picked = await pickTask(repositories, argument);
    if (!picked) return;
    const reference = { root: picked.repository.root, task: picked.task.id };
    const { base, tree } = await picked.repository.call('diff', { task: reference.task });
    await compare(`Changes: ${nameOf(picked.task, 28)}`, { reference, base, tree });
  });
  registerCommand(context, 'pairWatch.auditBranch', async () => {
    const reference = await (await import('./branch')).auditBranch(audits);
    if (reference) await pages.open(reference);
  });
  return { pages, comments: new UnsentComments(drafts) };
}
