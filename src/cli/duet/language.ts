import { diffChars } from 'diff';
import { PairWatchError } from '../../core/errors';
import { type PairCli, pair } from '../../core/pair';
import type { Input } from '../../protocol/operations';

export type ConsoleCommand =
  | { type: 'do'; action: Input<'duet_do'>['action'] }
  | { type: 'focus'; cli: PairCli }
  | { type: 'snap'; cli: PairCli; lines: number }
  | { type: 'clear' | 'help' | 'quit' };

const DEFAULT_ROUNDS = 10;
const DEFAULT_SNAP_LINES = 40;

const USAGE: Record<string, [string, string]> = {
  '@claude': ['TEXT', 'write to Claude Code; end a line with \\ to go on, or paste several'],
  '@codex': ['TEXT', 'write to Codex'],
  '@both': ['TEXT', 'write to both'],
  '@relay': ['claude>codex [PROMPT]', "pass one's last reply to the other (or codex>claude)"],
  '/converse': ['[N] TOPIC', `let them discuss for N rounds (${DEFAULT_ROUNDS})`],
  '/watch': ['', 'relay replies that mention @claude or @codex'],
  '/stop': ['', 'end /converse and /watch'],
  '/status': ['', 'show what each is doing'],
  '/focus': ['claude|codex', 'move the keyboard to that CLI'],
  '/snap': ['claude|codex [N]', `print the last N lines of its screen (${DEFAULT_SNAP_LINES})`],
  '/rebind': ['', 'show which sessions are followed'],
  '/clear': ['', 'clear this console'],
  '/help': ['', 'show this'],
  '/quit': ['', 'close the console; the seats keep running'],
};

export const help = Object.entries(USAGE)
  .map(([name, [takes, does]]) => `${`${name} ${takes}`.padEnd(30)}${does}`)
  .join('\n');

export function complete(line: string): [string[], string] {
  const whole = [
    ...Object.keys(USAGE),
    '@relay claude>codex',
    '@relay codex>claude',
    ...pair.flatMap((cli) => [`/focus ${cli}`, `/snap ${cli}`]),
  ];
  const hits = whole.filter((entry) => entry.startsWith(line) && entry.includes(' ') === line.includes(' '));
  return [hits.map((entry) => `${entry} `), line];
}

export function parseCommand(line: string): ConsoleCommand {
  const [, word = '', rest = ''] = /^(\S*)\s*([\s\S]*)$/.exec(line.trim()) ?? [];
  const name = word.toLowerCase();
  const match = (pattern: RegExp): (string | undefined)[] => {
    const found = pattern.exec(rest);
    if (found) return found.slice(1);
    throw new PairWatchError('input', `Write ${name} ${USAGE[name]?.[0]}.`);
  };
  switch (name) {
    case '@claude':
    case '@codex':
    case '@both':
      return {
        type: 'do',
        action: {
          type: 'say',
          to: pair.filter((cli) => name === '@both' || name === `@${cli}`),
          text: match(/^([\s\S]+)$/)[0] ?? '',
        },
      };
    case '@relay': {
      const [fromClaude, prompt = ''] = match(/^(?:(claude\s*>\s*codex)|codex\s*>\s*claude)\b\s*([\s\S]*)$/i);
      return { type: 'do', action: { type: 'relay', from: fromClaude ? 'claude' : 'codex', prompt } };
    }
    case '/converse': {
      const [rounds = DEFAULT_ROUNDS, topic = ''] = match(/^(?:(\d+)\s+)?(?!\d+$)([\s\S]+)$/);
      return { type: 'do', action: { type: 'converse', rounds: Number(rounds), topic } };
    }
    case '/watch':
    case '/stop':
    case '/status':
    case '/rebind':
      return { type: 'do', action: { type: name.slice(1) as 'watch' } };
    case '/focus':
      return { type: 'focus', cli: match(/^(claude|codex)$/)[0] as PairCli };
    case '/snap': {
      const [cli, lines = DEFAULT_SNAP_LINES] = match(/^(claude|codex)(?:\s+([1-9]\d*))?$/);
      return { type: 'snap', cli: cli as PairCli, lines: Number(lines) };
    }
    case '/clear':
    case '/help':
    case '/quit':
      return { type: name.slice(1) as 'help' };
    default:
      throw new PairWatchError(
        'input',
        `"${word}" is not a command.`,
        /^[@/]/.test(name)
          ? `Did you mean ${nearest(name)}?`
          : 'Begin with @claude, @codex or @both; /help lists the rest.',
      );
  }
}

function nearest(name: string): string | undefined {
  const distance = (other: string): number =>
    diffChars(name, other).reduce((sum, { added, removed, count }) => sum + (added || removed ? count : 0), 0);
  return Object.keys(USAGE).sort((a, b) => distance(a) - distance(b))[0];
}
