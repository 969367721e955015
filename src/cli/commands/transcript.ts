import { resolve } from 'node:path';
import { readTranscript } from '../../agents/transcript';
import { cliTitles } from '../../core/candidate';
import { oneLine } from '../../core/text';
import type { CommandFact } from '../../core/transcript';
import type { CommandResult, Invocation } from '../command';

const SHOWN = 30;

export async function run({ cwd, env }: Invocation, file: string): Promise<CommandResult> {
  const { cli, toolCalls, commands, edits, humanPrompts, outputTokens, skipped } = await readTranscript(
    resolve(cwd, file),
    env,
  );
  const brief = ({ command, outcome }: CommandFact): object => ({ command, outcome });
  const direct = commands.filter(({ scripted }) => !scripted);
  const inScripts = commands.filter(({ scripted }) => scripted);
  const filesEdited = [...new Set(edits.map(({ path }) => path))].sort();

  const row = ({ outcome, command }: CommandFact): string => `${outcome.padEnd(8)} ${oneLine(command, 110)}`;
  const lines = [
    `${cliTitles[cli]}. Tool calls: ${toolCalls}. Prompts from a person: ${humanPrompts}. Output tokens: ${outputTokens}.`,
    ...section('Commands', direct, row),
    ...section('Commands written in scripts', inScripts, row),
    ...section('Files changed by edit tools', filesEdited, (path) => oneLine(path, path.length)),
    ...(skipped.unknown + skipped.broken > 0
      ? ['', `Records skipped: ${skipped.unknown} unknown, ${skipped.broken} broken.`]
      : []),
  ];
  return {
    value: {
      cli,
      toolCalls,
      commands: direct.map(brief),
      filesEdited,
      humanPrompts,
      outputTokens,
      scriptCommands: inScripts.map(brief),
      skipped,
    },
    text: lines.join('\n'),
  };
}

function section<Item>(title: string, items: Item[], show: (item: Item) => string): string[] {
  const amount = items.length > SHOWN ? `the last ${SHOWN} of ${items.length}; --json has all` : items.length;
  return items.length === 0
    ? []
    : ['', `${title} (${amount})`, ...items.slice(-SHOWN).map((item) => `  ${show(item)}`)];
}
