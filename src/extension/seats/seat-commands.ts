import * as vscode from 'vscode';
import { cliTitles } from '../../core/candidate';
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
): void {
  const handlers: Record<keyof typeof seatActions, (picked: PickedSeat) => Promise<unknown>> = {
    openTerminal: ({ repository, seat }) => terminals.open(repository, seat.id),
    message,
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

function message({ repository, task, seat }: PickedSeat): Promise<void> {
  const question = {
    title: `Message ${cliTitles[seat.cli]}: ${plainText(nameOf(task, 50))}`,
    placeHolder: 'What should it do?',
    prompt: 'It leaves what you have typed in the terminal alone.',
  };
  return withText(question, async (text) => {
    const { state } = await showProgress('Sending the message', repository.call('send', { seat: seat.id, text }));
    if (state !== 'unconfirmed') vscode.window.setStatusBarMessage(SENT[state], 4000);
    else
      void vscode.window.showWarningMessage(
        `${cliTitles[seat.cli]} has not confirmed the message. Look at its terminal.`,
      );
  });
}
