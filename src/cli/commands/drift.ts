import { resolve } from 'node:path';
import { inert } from '../../core/text';
import type { CommandResult, Invocation } from '../command';
import { call } from '../watcher-calls';
import { switchForChats } from './chat-switch';

export const on = (invocation: Invocation): Promise<CommandResult> => switchForChats(invocation, 'drift', true);
export const off = (invocation: Invocation): Promise<CommandResult> => switchForChats(invocation, 'drift', false);

/** Prints one intervention, or nothing. */
export async function check(
  invocation: Invocation,
  session: string | undefined,
  { transcript }: { transcript?: string },
): Promise<CommandResult> {
  const value = await call(invocation, 'drift', {
    session,
    transcript: transcript && resolve(invocation.cwd, transcript),
  });
  if (!invocation.json) for (const note of value.notes) process.stderr.write(`${note}\n`);
  const exitCode = value.tag === 'WATCHER:ERROR' ? 2 : Number(value.tag !== null);
  return { value, text: inert(value.message ?? ''), exitCode };
}
