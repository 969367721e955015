import { createInterface } from 'node:readline/promises';
import { PairWatchError } from '../core/errors';
import type { Invocation } from './command';

/** Shows a plan and asks whether to go on, unless the person passed --yes. */
export async function confirm({ confirmed, json }: Invocation, plan: string): Promise<boolean> {
  if (!confirmed && (json || !process.stdin.isTTY))
    throw new PairWatchError('input', plan, 'Nothing was changed. Run it again with --yes to agree.');
  if (!json) process.stdout.write(`${plan}\n`);
  if (confirmed) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  // Ctrl+D rejects, and means no.
  const answer = await terminal.question('Go on? [y/N] ').catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
