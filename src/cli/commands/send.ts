import type { CommandResult, Invocation } from '../command';
import { textOf } from '../text-argument';
import { call } from '../watcher-calls';

const STATES = {
  delivered: "Delivered: the CLI's record shows it.",
  queued: 'Queued: the seat gets it as soon as it can take it.',
  unconfirmed:
    "Not confirmed: it was handed over, but the CLI's record does not show it yet. It will not be sent twice.",
};

export async function run(invocation: Invocation, seat: string, words: string[]): Promise<CommandResult> {
  const sent = await call(invocation, 'send', { seat, text: await textOf(words) });
  return { value: sent, text: STATES[sent.state], exitCode: sent.state === 'unconfirmed' ? 3 : 0 };
}
