import { type Proposal, proposeInstall, proposeUninstall } from '../../agents/plugin';
import type { Cli } from '../../core/candidate';
import { skillCalls } from '../../core/candidate';
import { withoutMarkers } from '../../system/environment';
import type { CommandResult, Invocation } from '../command';
import { confirm } from '../confirm';

export function install(invocation: Invocation, { cli }: { cli?: Cli }): Promise<CommandResult> {
  const proposal = proposeInstall(invocation.programs, withoutMarkers(invocation.env), cli);
  const done = `Installed. In a new chat, type ${skillCalls}.`;
  return carryOut(invocation, proposal, done);
}

export function uninstall(invocation: Invocation): Promise<CommandResult> {
  return carryOut(invocation, proposeUninstall(withoutMarkers(invocation.env)), 'Uninstalled.');
}

async function carryOut(invocation: Invocation, proposal: Proposal, done: string): Promise<CommandResult> {
  const { changes, notes } = proposal;
  if (changes.length === 0) return { value: { changes, notes }, text: 'The skills are not installed.' };
  const plan = ['This will:', ...changes.map((change) => `- ${change}`), ...notes].join('\n');
  if (!(await confirm(invocation, plan))) return { value: null, text: 'Nothing was changed.', exitCode: 1 };
  await proposal.apply();
  return { value: { changes, notes }, text: done };
}
