import { readFile } from 'node:fs/promises';
import { type Pair, stringify } from 'yaml';
import { LineReader } from '../../agents/transcript/lines';
import { PairWatchError } from '../../core/errors';
import { inert } from '../../core/text';

const LONGEST_VALUE = 20_000;
/** What was said or run comes before a record's bookkeeping. */
const SUBSTANCE = /^(timestamp|message|payload|item|content|text|name|input|arguments|command|cmd)$|output$/;

export async function logContent(file: string): Promise<string> {
  return inert(await readFile(file, 'utf8'));
}

/** One record of a transcript as YAML, in which commands and their output keep their lines. */
export async function recordContent(file: string, wanted: number): Promise<string> {
  const reader = new LineReader(file);
  let count = 0;
  let record: string | undefined;
  await reader.read((line) => {
    if (++count === wanted) record = line.toString();
  });
  record ??= count + 1 === wanted ? reader.unfinished.toString() : '';
  if (!record) throw new PairWatchError('input', `${file} no longer has a line ${wanted}.`);
  const text = stringify(readable(record), {
    lineWidth: 0,
    blockQuote: 'literal',
    sortMapEntries: (a, b) => rank(a) - rank(b),
  });
  return `# Line ${wanted} of ${file}\n${text}`;
}

function rank({ key }: Pair): number {
  return SUBSTANCE.test(String(key)) ? 0 : 1;
}

/** Codex keeps a call's arguments as JSON inside a string. */
function readable(text: string): unknown {
  try {
    if (/^\uFEFF?\{/.test(text)) {
      return JSON.parse(text.trim(), (_, value) => (typeof value === 'string' ? readable(value) : value));
    }
  } catch {
    // Text that only looks like JSON is shown as it is.
  }
  const cut = text.length - LONGEST_VALUE;
  const half = LONGEST_VALUE / 2;
  return inert(cut > 0 ? `${text.slice(0, half)}\n… ${cut} characters left out …\n${text.slice(-half)}` : text);
}
