import { Document, isNode, isSeq, parseDocument } from 'yaml';
import * as z from 'zod';
import { PairWatchError } from '../errors';
import { normalizeText } from '../text';
import { lineAt, readWritten } from '../written-data';
import { type GoalVersion, goalSchema, splitList } from './goal';

export const GOAL_FILE = '.claude/GOAL.md';

const scalar = z.union([z.string(), z.number().transform(String)]).pipe(z.string().trim());
const terms = z.union([z.array(scalar), scalar.transform(splitList)]).default([]);
const versionSchema = z.strictObject({
  statement: scalar.pipe(z.string().min(1)),
  mode: z.string().trim().toLowerCase().pipe(goalSchema.shape.mode).default('implement'),
  scope: terms,
  non_goals: terms,
  authorized_by: scalar.default('user'),
  session_id: scalar.optional(),
  reason: scalar.optional(),
  updated_at: scalar.optional(),
});
const fileSchema = z.strictObject({
  current: z.unknown(),
  history: z.array(z.record(z.string(), z.unknown())).default([]),
});

/** Every version in a GOAL.md, oldest first. An empty file has none. */
export function parseGoalFile(saved: string, source: string): GoalVersion[] {
  const { document, text } = open(saved, source);
  if (document.contents === null || document.toJS() === null) return [];
  const read = <Schema extends z.ZodObject>(schema: Schema, value: unknown, at: PropertyKey[]): z.output<Schema> =>
    readWritten(schema, {
      value,
      source,
      lineOf(path) {
        const node = document.getIn([...at, ...path.slice(0, 1)], true) ?? document.getIn(at, true);
        return isNode(node) && node.range ? lineAt(text, node.range[0]) : undefined;
      },
    });
  const version = (value: unknown, at: PropertyKey[]): GoalVersion => {
    const { non_goals, authorized_by, session_id, updated_at, ...rest } = read(versionSchema, value, at);
    const time = Date.parse(updated_at ?? '') || undefined;
    return { ...rest, nonGoals: non_goals, authorizedBy: authorized_by, session: session_id, at: time };
  };
  const { current, history } = read(fileSchema, document.toJS(), []);
  const earlier = history.flatMap((entry, index) =>
    Object.entries(entry).map(([name, value]) => version(value, ['history', index, name])),
  );
  return [...earlier, version(current, ['current'])];
}

/** The file with a new current goal, and the old one moved to its history. Comments stay. */
export function amendGoalFile(saved: string, source: string, goal: GoalVersion): string {
  const count = parseGoalFile(saved, source).length;
  const document = count > 0 ? open(saved, source).document : new Document({});
  const keyFor = (name: string): string =>
    Object.keys(document.toJS()).find((key) => key.toLowerCase() === name) ?? name;
  const [current, history] = [keyFor('current'), keyFor('history')];
  const was = document.get(current, true);
  const { statement, mode, scope, nonGoals, authorizedBy, session, reason, at = 0 } = goal;
  const inline = (list: string[]): unknown => document.createNode(list, { flow: true });
  const written = {
    statement,
    mode,
    scope: inline(scope),
    non_goals: inline(nonGoals),
    authorized_by: authorizedBy,
    session_id: session,
    reason,
    updated_at: new Date(at).toISOString(),
  };
  document.set(current, document.createNode(written));
  const list = document.get(history, true);
  const earlier = [...(isSeq(list) ? list.items : []), ...(was ? [{ [`v${count}`]: was }] : [])];
  document.set(history, document.createNode(earlier));
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

function open(saved: string, source: string): { document: Document; text: string } {
  // It is a Markdown file, so people put its YAML between fences or rules.
  const text = normalizeText(saved).replace(/^(?:```\w*|---)[ \t]*$/gm, '');
  if (text.includes('\0'))
    throw new PairWatchError('input', `${source}:1: this is not UTF-8 text.`, 'Save it as UTF-8.');
  const document = parseDocument(text, { prettyErrors: false });
  const quoting = 'Correct it; a value that starts with * or !, or holds ": ", needs quotes.';
  const fault = document.errors[0] ?? document.warnings[0];
  if (fault) throw new PairWatchError('input', `${source}:${lineAt(text, fault.pos[0])}: ${fault.message}.`, quoting);
  try {
    document.toJS();
  } catch (error) {
    throw new PairWatchError('input', `${source}: ${(error as Error).message}.`, quoting);
  }
  return { document, text };
}
