import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import type * as z from 'zod';
import { PairWatchError } from './errors';
import { normalizeText } from './text';
import { givenTwice, lineAt, readWritten } from './written-data';

/** Reads JSON as people save it: with a BOM, comments and trailing commas. */
export function parseSettingsFile<Schema extends z.ZodObject>(
  schema: Schema,
  saved: string,
  source: string,
): z.output<Schema> {
  const text = normalizeText(saved);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const cause = printParseErrorCode(error.error)
      .replace(/(?<=.)[A-Z]/g, ' $&')
      .toLowerCase();
    const message = `${source}:${lineAt(text, error.offset)}: this is not valid JSON (${cause}).`;
    throw new PairWatchError('input', message, 'Correct it, save it as UTF-8 and try again.');
  }
  const keys = root?.type === 'object' ? (root.children ?? []).flatMap(({ children }) => children?.[0] ?? []) : [];
  const repeated = keys.find(({ value }, index) => keys.findIndex((key) => key.value === value) < index);
  if (repeated) throw givenTwice(source, lineAt(text, repeated.offset), repeated.value);
  const lineOf = (path: PropertyKey[]): number | undefined => {
    const node = root && findNodeAtLocation(root, path as (string | number)[]);
    return node ? lineAt(text, node.offset) : path.length > 0 ? lineOf(path.slice(0, -1)) : undefined;
  };
  return readWritten(schema, { value: root && getNodeValue(root), source, lineOf });
}
