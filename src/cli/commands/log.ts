import colors from 'picocolors';
import { oneLine } from '../../core/text';
import type { Receipt } from '../../core/views';
import { renderAudit, wantsColour } from '../audit/render';
import type { CommandResult, Invocation } from '../command';
import { indent } from '../overview-text';
import { call } from '../watcher-calls';

const time = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'medium' });

export async function run(invocation: Invocation, task: string | undefined): Promise<CommandResult> {
  const value = await call(invocation, 'log', { task });
  const timeline = value.timeline.map(
    (entry) => `${colors.dim(time.format(entry.at))} ${task ? '' : `${entry.task}  `}${entry.text}`,
  );
  const receipts = value.receipts.map((receipt) => describeReceipt(receipt, wantsColour(invocation.env)));
  return { value, text: [timeline.join('\n') || 'Nothing has happened yet.', ...receipts].join('\n\n') };
}

function describeReceipt(
  { task, commit, contract, contractVersion, verification, overrides }: Receipt,
  colour: boolean,
): string {
  const lines = [
    `Contract, version ${contractVersion}: ${oneLine(contract.goal, 200)}`,
    `Tree ${verification.tree}`,
    ...overrides.map(({ by, reason }) => colors.yellow(`Override (${by}): ${oneLine(reason, 400)}`)),
    renderAudit(verification, colour).trimEnd(),
  ];
  return `${colors.bold(`Receipt for ${commit} (${task})`)}\n${indent(lines.join('\n'))}`;
}
