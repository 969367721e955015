import { isNode, parseDocument, stringify } from 'yaml';
import * as z from 'zod';
import { type Contract, contractFor, writtenChecks, writtenList } from './contract';
import { PairWatchError } from './errors';
import { itemsOf, sectionsOf } from './markdown';
import { normalizeText } from './text';
import { lineAt, readWritten } from './written-data';

const frontMatterSchema = z.strictObject({
  mode: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(['implement', 'brainstorm']))
    .optional(),
  scope: writtenList.optional(),
  nonGoals: writtenList.optional(),
  checks: writtenChecks.optional(),
});

const FRONT_MATTER = /^\s*---[ \t]*\n([\s\S]*?)^---[ \t]*$/m;
const ACCEPTANCE = /^acceptance( criteria| checklist)?$/;
const SAID = 'Said since';
const PLAN = 'Approved plan';

/** Reads a TASK.md: YAML front matter, then the goal, then an optional "Acceptance" checklist. */
export function parseContract(saved: string, source: string): Contract {
  const text = normalizeText(saved);
  if (text.includes('\0'))
    throw new PairWatchError('input', `${source}:1: this is not UTF-8 text.`, 'Save it as UTF-8.');
  if (!/^\s*---[ \t]*\n/.test(text)) return contractFor('', readBody(text));
  const [block, yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  if (!block)
    throw new PairWatchError('input', `${source}:1: the front matter never ends.`, 'Close it with a line of ---.');
  const lineIn = (offset: number): number => lineAt(text, block.lastIndexOf(yaml) + offset);
  const document = parseDocument(yaml, { prettyErrors: false });
  const fault = document.errors[0] ?? document.warnings[0];
  const quoting = 'Correct it; a value that starts with * or ! needs quotes.';
  if (fault) throw new PairWatchError('input', `${source}:${lineIn(fault.pos[0])}: ${fault.message}.`, quoting);
  let value: unknown;
  try {
    value = document.toJS();
  } catch (error) {
    throw new PairWatchError(
      'input',
      `${source}:${lineIn(Math.max(0, yaml.search(/(?<=[\s[])\*/)))}: ${(error as Error).message}.`,
      quoting,
    );
  }
  const lineOf = (path: PropertyKey[]): number | undefined => {
    const node = document.getIn(path.slice(0, 1), true);
    return isNode(node) && node.range ? lineIn(node.range[0]) : undefined;
  };
  return contractFor('', {
    ...readWritten(frontMatterSchema, { value, source, lineOf }),
    ...readBody(text.slice(block.length)),
  });
}

function readBody(body: string): Pick<Contract, 'goal' | 'acceptance' | 'plan'> {
  // Our own heading also ends a fence that the goal left open.
  const sections = body.split(new RegExp(`^(?=## (?:${SAID}|${PLAN})$)`, 'm')).flatMap(sectionsOf);
  const goal = sections
    .filter(({ title }) => !ACCEPTANCE.test(title) && title !== SAID.toLowerCase() && title !== PLAN.toLowerCase())
    .map(({ title, heading, body }) => (title === 'goal' ? body : heading + body));
  const acceptance = sections.filter(({ title }) => ACCEPTANCE.test(title)).flatMap(({ body }) => itemsOf(body));
  const plan = sections.find(({ title }) => title === PLAN.toLowerCase())?.body.replace(/^> ?/gm, '');
  return { goal: goal.join('').trim(), acceptance, plan: plan?.trim() || undefined };
}

/** `personWords` are shown for the record; the journal holds them, and reading the file skips them. */
export function renderContract(
  { goal, acceptance, mode, scope, nonGoals, checks, plan }: Contract,
  personWords: string[] = [],
): string {
  const written = checks.map((check) => (Object.keys(check).length === 1 ? check.command : check));
  const sections = [
    `---\n${stringify({ mode, scope, nonGoals, checks: written }, { lineWidth: 0 })}---`,
    `# Goal\n\n${goal}`,
  ];
  if (acceptance.length > 0) sections.push(`## Acceptance\n\n${acceptance.map((item) => `- [ ] ${item}`).join('\n')}`);
  // Quoted, so that no heading in them begins a section.
  const quoted = (text: string): string => text.replace(/^/gm, '> ');
  if (plan) sections.push(`## ${PLAN}`, quoted(plan));
  if (personWords.length > 0) sections.push(`## ${SAID}`, ...personWords.map(quoted));
  return `${sections.join('\n\n')}\n`;
}
