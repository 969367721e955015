import type { CommandResult, Invocation } from '../command';
import { call } from '../watcher-calls';

export async function interrupt(invocation: Invocation, seat: string): Promise<CommandResult> {
  await call(invocation, 'interrupt', { seat });
  return { value: { seat }, text: `Interrupted ${seat}.` };
}

export async function hold(invocation: Invocation, seat: string, { off }: { off?: boolean }): Promise<CommandResult> {
  await call(invocation, 'hold', { seat, held: !off });
  return {
    value: { seat, held: !off },
    text: off
      ? `Automatic messages reach ${seat} again.`
      : `Automatic messages to ${seat} wait until you run this with --off.`,
  };
}

export async function resume(invocation: Invocation, seat: string | undefined): Promise<CommandResult> {
  const value = await call(invocation, 'resume', { seat });
  return { value, text: value.resumed.length > 0 ? `Resumed ${value.resumed.join(', ')}.` : 'No seat had exited.' };
}
