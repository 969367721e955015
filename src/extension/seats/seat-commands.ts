import * as vscode from 'vscode';
import { cliTitles } from '../../core/candidate';
import { plural } from '../../core/text';
import {
  type PickedSeat,
  pickSeat,
  plainText,
  registerCommand,
  showProgress,
  type TaskReference,
  withText,
} from '../commands';
import { nameOf } from '../names';
import type { Repositories } from '../repositories';
import type { UnsentComments } from '../review/comments/unsent';
import type { Terminals } from '../terminals';
import { seatActions } from './actions';

const SENT = {
  delivered: '$(check) Message delivered',
  queued: '$(clock) Message queued',
};

export function registerSeatCommands(
  context: vscode.ExtensionContext,
  repositories: Repositories,
  terminals: Terminals,
  comments: UnsentComments,
): void {
  const handlers: Record<keyof typeof seatActions, (picked: PickedSeat) => Promise<unknown>> = {
    openTerminal: ({ repository, seat }) => terminals.open(repository, seat.id),
    message: (picked) => message(picked, comments),
    interrupt: ({ repository, seat }) => repository.call('interrupt', { seat: seat.id }),
    hold: ({ repository, seat }) => repository.call('hold', { seat: seat.id, held: true }),
    release: ({ repository, seat }) => repository.call('hold', { seat: seat.id, held: false }),
    async resume({ repository, seat }) {
      await terminals.open(repository, seat.id);
      await showProgress('Resuming the seat', repository.call('resume', { seat: seat.id }));
    },
  };
  for (const name of Object.keys(handlers) as (keyof typeof handlers)[]) {
    registerCommand(context, `pairWatch.${name}`, async (argument?: TaskReference) => {
      const picked = await pickSeat(repositories, argument, seatActions[name]);
      if (picked) await handlers[name](picked);
    });
  }
}

function message({ repository, task, seat }: PickedSeat, comments: UnsentComments): Promise<void> {
  const reference = { root: repository.root, task: task.id };
  const unsent = comments.count(reference);
  const question = {
    title: `Message ${cliTitles[seat.cli]}: ${plainText(nameOf(task, 50))}`,
    placeHolder: 'What should it do?',
    prompt: unsent
      ? `This also sends your ${plural(unsent, 'comment')}.`
      : 'It leaves what you have typed in the terminal alone.',
  };
  return withText(question, async (text) => {
    const { state } = await showProgress('Sending the message', repository.call('send', { seat: seat.id, text }));
    if (unsent) await comments.send(reference);
    if (state !== 'unconfirmed') vscode.window.setStatusBarMessage(SENT[state], 4000);
    else
      void vscode.window.showWarningMessage(
        `${cliTitles[seat.cli]} has not confirmed the message. Look at its terminal.`,
      );
  });
}
