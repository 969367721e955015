import * as vscode from 'vscode';
import { type PickedSeat, pickSeat, registerCommand, showProgress, type TaskReference, withText } from '../commands';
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
      await showProgress(`Resuming ${seat.task}`, repository.call('resume', { seat: seat.id }));
    },
  };
  for (const name of Object.keys(handlers) as (keyof typeof handlers)[]) {
    registerCommand(context, `pairWatch.${name}`, async (argument?: TaskReference) => {
      const picked = await pickSeat(repositories, argument, seatActions[name]);
      if (picked) await handlers[name](picked);
    });
  }
}

function message({ repository, seat }: PickedSeat): Promise<void> {
  const question = { title: `Message ${seat.task}`, prompt: 'It leaves what you have typed in the terminal alone.' };
  return withText(question, async (text) => {
    const { state } = await showProgress(`Sending to ${seat.task}`, repository.call('send', { seat: seat.id, text }));
    if (state !== 'unconfirmed') vscode.window.setStatusBarMessage(SENT[state], 4000);
    else
      void vscode.window.showWarningMessage(
        `The seat of ${seat.task} has not confirmed the message. Look at its terminal.`,
      );
  });
}
