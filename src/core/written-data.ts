import type * as z from 'zod';
import { PairWatchError } from './errors';

export interface Written {
  value: unknown;
  /** The file's name, for errors. */
  source: string;
  lineOf(path: PropertyKey[]): number | undefined;
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

export function givenTwice(source: string, line: number, key: string): PairWatchError {
  return new PairWatchError('input', `${source}:${line}: "${key}" is given twice.`, 'Keep one.');
}

const folded = (key: string): string => key.toLowerCase().replace(/[-_\s]/g, '');

/** Validates what a person wrote. Top-level keys may be in any letter case; a fault names its file, line and cause. */
export function readWritten<Schema extends z.ZodObject>(
  schema: Schema,
  { value, source, lineOf }: Written,
): z.output<Schema> {
  const known = Object.keys(schema.shape);
  const writtenAs = new Map<PropertyKey, string>();
  const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
  const entries = Object.entries(isObject ? value : {}).flatMap(([written, entry]) => {
    const key = known.find((each) => folded(each) === folded(written)) ?? written;
    if (writtenAs.has(key)) throw givenTwice(source, lineOf([written]) ?? 1, key);
    writtenAs.set(key, written);
    return entry === null ? [] : [[key, entry]];
  });
  const parsed = schema.safeParse(isObject ? Object.fromEntries(entries) : (value ?? {}));
  if (parsed.success) return parsed.data;

  const [issue] = parsed.error.issues;
  const unknownKey = issue?.code === 'unrecognized_keys' ? issue.keys[0] : undefined;
  const path = [...(issue?.path ?? []), ...(unknownKey ? [unknownKey] : [])];
  const line = lineOf(path.map((key, depth) => (depth === 0 ? (writtenAs.get(key) ?? key) : key))) ?? 1;
  const name = path.length > 0 ? `"${path.join('.')}"` : 'The content';
  if (!unknownKey)
    throw new PairWatchError(
      'input',
      `${source}:${line}: ${name} is not valid. ${issue?.message}`,
      'Correct it and try again.',
    );
  const hint =
    path.length === 1
      ? `The keys are ${known.filter((key) => key !== '$schema').join(', ')}.`
      : 'Correct or remove it.';
  throw new PairWatchError('input', `${source}:${line}: ${name} is not a known key.`, hint);
}
