import { readFile } from 'node:fs/promises';
import { type Pair, stringify } from 'yaml';
import { LineReader } from '../../../agents/transcript/lines';
import { PairWatchError } from '../../../core/errors';
import { inert } from '../../../core/text';

const LONGEST_VALUE = 20_000;
const MOST_RECORDS = 4;
/** What was said or run comes before a record's bookkeeping. */
const SUBSTANCE = /^(timestamp|message|payload|item|content|text|name|input|arguments|command|cmd)$|output$/;

export async function logContent(file: string): Promise<string> {
  return inert(await readFile(file, 'utf8'));
}

/** One record of a transcript as YAML, in which commands keep their lines. A call is followed by its output. */
export async function recordContent(file: string, wanted: number): Promise<string> {
  const shown: string[] = [];
  let count = 0;
  let calls: string[] = [];
  const take = (line: Buffer): void => {
    const isWanted = ++count === wanted;
    if (line.length === 0 || shown.length >= MOST_RECORDS) return;
    if (!isWanted && !calls.some((id) => line.includes(id))) return;
    const record = readable(line.toString());
    if (isWanted) calls = callIds(record).map((id) => JSON.stringify(id));
    const text = stringify(record, {
      lineWidth: 0,
      blockQuote: 'literal',
      sortMapEntries: (a, b) => rank(a) - rank(b),
    });
    shown.push(`# Line ${count} of ${file}\n${text}`);
  };
  const unfinished = await new LineReader(file).read(take);
  take(unfinished);
  if (shown.length === 0) throw new PairWatchError('input', `${file} no longer has a line ${wanted}.`);
  return shown.join('\n---\n');
}

/** The ids by which later records refer to the calls in this one. */
function callIds(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const id = 'call_id' in value ? value.call_id : 'input' in value && 'id' in value && value.id;
  return typeof id === 'string' ? [id] : Object.values(value).flatMap(callIds);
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
