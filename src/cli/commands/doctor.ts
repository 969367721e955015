import colors from 'picocolors';
import { type DiagnosisItem, diagnose } from '../../doctor';
import { withRemedy } from '../../doctor/item';
import { locate } from '../../protocol/locate';
import { readConfiguration } from '../../system/configuration';
import { withoutMarkers } from '../../system/environment';
import { findRepository, type GitContext } from '../../system/git';
import { runSettings } from '../../verify/run-settings';
import type { CommandResult, Invocation } from '../command';

const marks = { ok: colors.green('✓'), warn: colors.yellow('!'), problem: colors.red('✗') };
const INDENT = ' '.repeat(12);

export async function run({ cwd, env }: Invocation, { free }: { free?: boolean } = {}): Promise<CommandResult> {
  if (free) await freeSpace({ cwd, env });
  // Outside a repository, or with no git, the machine is still checked.
  const found = await findRepository({ cwd, env }).catch(() => undefined);
  const diagnosis = await diagnose({ env, repository: found?.repository });
  const verdict = diagnosis.ok
    ? 'Ready to start a task.'
    : `Fix what is marked ${marks.problem}, then run pair-watch doctor again.`;
  return {
    value: diagnosis,
    text: [...diagnosis.items.map(describe), '', verdict].join('\n'),
    exitCode: diagnosis.ok ? 0 : 2,
  };
}

async function freeSpace({ cwd, env }: GitContext): Promise<void> {
  const { repository, places } = await locate({ cwd, env });
  const { freeCheckouts } = await import('../../verify/checkout/upkeep');
  const run = runSettings(readConfiguration(repository, places));
  await freeCheckouts({ repository, places, env: withoutMarkers(env) }, run);
}

function describe(item: DiagnosisItem): string {
  const lines = [...item.message.split('\n'), withRemedy(item)].filter(Boolean);
  return `${marks[item.status]} ${item.id.padEnd(10)}${lines.join(`\n${INDENT}`)}`;
}
