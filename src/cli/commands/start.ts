import { readFile, realpath } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import colors from 'picocolors';
import { PairWatchError } from '../../core/errors';
import { oneLine } from '../../core/text';
import { type Client, connect, locate } from '../../protocol/client';
import type { Input } from '../../protocol/operations';
import { withoutMarkers } from '../../system/environment';
import type { CommandResult, Invocation } from '../command';
import { describeDecision } from '../overview-text';

interface StartOptions {
  implementer?: string;
  reviewer?: string;
  check: string[];
  scope: string[];
  base?: string;
  branch?: string;
  issue?: string;
  from?: string;
  plan?: boolean;
  attach: string[];
  contract?: string;
  includeChanges?: boolean;
  seat?: string;
  after: string[];
}

export async function run(
  invocation: Invocation,
  goal: string | undefined,
  { check, contract: file, ...options }: StartOptions,
): Promise<CommandResult> {
  const contract = file === undefined ? undefined : await readContract(resolve(invocation.cwd, file));
  const folder = relative((await locate(invocation)).checkout, await realpath(invocation.cwd));
  const attach = options.attach.map((path) => resolve(invocation.cwd, path));
  const input = { ...options, attach, folder, goal, checks: check, contract, contractName: file };
  const client = await connectToStart(invocation, input);
  try {
    invocation.progress('Starting the seat');
    const started = await client.call('start', input);
    const { decisions } = await client.call('status', {});
    const lines = [
      `Started ${colors.bold(started.task)} with seat ${started.seat}, on branch ${started.branch}.`,
      ...(started.checks ? [oneLine(started.checks, 800)] : []),
      ...started.notes.map((note) => colors.yellow(oneLine(note, 400))),
      ...decisions.filter(({ task }) => task === started.task).map((decision) => describeDecision(decision, true)),
      colors.dim(`Watch it: pair-watch attach ${started.seat}   Wait for it: pair-watch wait ${started.task}`),
    ];
    return { value: started, text: lines.join('\n') };
  } finally {
    client.close();
  }
}

/** On first use the input is checked before a watcher starts, so that a mistake leaves nothing behind. */
export async function connectToStart(invocation: Invocation, input: Input<'start'>): Promise<Client> {
  const address = await locate(invocation);
  if (!address.used) {
    const { planTask } = await import('../../protocol/plan-task');
    await planTask({ ...address, env: withoutMarkers(invocation.env) }, address.checkout, input);
  }
  return connect(invocation, address);
}

function readContract(file: string): Promise<string> {
  return readFile(file, 'utf8').catch((error: NodeJS.ErrnoException) => {
    throw new PairWatchError(
      'input',
      `The contract ${file} cannot be read (${error.code}).`,
      'Give --contract the path of a TASK.md.',
    );
  });
}
