import * as vscode from 'vscode';
import { PairWatchError } from '../../../core/errors';
import { fenced, oneLine, plural } from '../../../core/text';
import type { SeatView } from '../../../core/views';
import { pickSeat, pickTask, plainText, registerCommand, showError, type TaskReference } from '../../commands';
import { nameOf } from '../../names';
import type { Repositories } from '../../repositories';
import { type FileVersion, queryOf } from '../diff/uris';
import type { AuditReference } from '../subject';
import type { Draft, Drafts } from './drafts';

const RESULTS = {
  delivered: 'The seat has them.',
  queued: 'They are queued for the seat.',
  unconfirmed: 'The seat has not yet confirmed that they arrived.',
};

export function registerComments(
  context: vscode.ExtensionContext,
  repositories: Repositories,
  drafts: Drafts,
  inView: () => AuditReference | undefined,
): void {
  const sending = new Set<Draft>();
  const unsent = (root: string, task?: string): Draft[] => drafts.of({ root, task }).filter((one) => !sending.has(one));

  const catchUp = async (): Promise<void> => {
    await repositories.ready;
    drafts.read(repositories.all.map(({ root }) => root));
  };
  catchUp().catch(showError);
  context.subscriptions.push(vscode.window.onDidChangeWindowState(({ focused }) => focused && catchUp()));

  registerCommand(context, 'pairWatch.addComment', (reply: vscode.CommentReply) => drafts.add(reply));
  registerCommand(context, 'pairWatch.editComment', (comment: vscode.Comment) => drafts.setEditing(comment, true));
  registerCommand(context, 'pairWatch.cancelEdit', (comment: vscode.Comment) => drafts.setEditing(comment, false));
  registerCommand(context, 'pairWatch.saveComment', (comment: vscode.Comment) => drafts.save(comment));
  registerCommand(context, 'pairWatch.deleteComment', (comment: vscode.Comment) =>
    drafts.remove(drafts.withComment(comment)),
  );
  registerCommand(
    context,
    'pairWatch.sendComments',
    async (argument?: Partial<TaskReference & vscode.CommentThread>) => {
      await catchUp();
      const shown = inView();
      const named = argument?.uri ? queryOf<FileVersion>(argument.uri) : argument?.task ? argument : undefined;
      if (!repositories.all.some(({ root, overview }) => overview.tasks.some(({ id }) => unsent(root, id).length))) {
        return void vscode.window.showInformationMessage(
          'No comments to send. Add one beside a line of a task’s diff.',
        );
      }
      const wanted = named ?? (shown && unsent(shown.root, shown.task).length > 0 ? shown : undefined);
      const task = await pickTask(repositories, wanted, ({ id }, { root }) => unsent(root, id).length > 0);
      const reference = task && { root: task.repository.root, task: task.task.id };
      // For a retired task, the watcher's refusal says how to bring it back.
      const fits = ({ status }: SeatView): boolean => status !== 'retired' || task?.task.phase === 'retired';
      const picked = reference && (await pickSeat(repositories, reference, fits));
      const batch = reference ? unsent(reference.root, reference.task) : [];
      if (!picked || batch.length === 0) return;
      // The editor does not tell what is in a comment's text box.
      const open = batch.find((draft) => drafts.isBeingEdited(draft));
      if (open)
        throw new PairWatchError('refused', `You are still editing the comment on ${open.place}.`, 'Save it first.');

      for (const draft of batch) sending.add(draft);
      try {
        const { state } = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window }, () =>
          picked.repository.call('send', { seat: picked.seat.id, text: messageOf(batch) }),
        );
        drafts.remove(batch);
        const sent = `Sent ${plural(batch.length, 'comment')} to “${nameOf(picked.task, 40)}”. ${RESULTS[state]}`;
        vscode.window.setStatusBarMessage(plainText(sent), 8000);
      } finally {
        for (const draft of batch) sending.delete(draft);
      }
    },
  );
}

function messageOf(batch: Draft[]): string {
  const comments = batch.map(({ place, quote, text }, index) =>
    [`${index + 1}. ${oneLine(place, 500)}`, quote.trim() && fenced(quote), text].filter(Boolean).join('\n'),
  );
  return ['My comments, each after a quote of its lines. Deal with each, then report again.', ...comments].join('\n\n');
}
