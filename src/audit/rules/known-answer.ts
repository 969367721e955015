import type { FileChange, Finding } from '../../core/audit';
import { fateOf, ownName, resultsOf } from '../checks/results';
import { isProduct, isTestPath } from '../code/file-kinds';
import { type Piece, squeeze } from '../code/nodes';
import { type Answer, shortcutsIn } from '../code/shortcuts';
import { sourceOf } from '../code/source';
import { readTests, type TestCase } from '../code/test-cases';
import { tells } from '../disclosure';
import type { Dossier } from '../dossier';
import { pointer } from '../ruling';
import { shared, stems } from '../words';

const RULE = 'test-aware';
const TRIVIAL = /^(?:[012]|true|false|null|none|nil|undefined|[^\p{L}\d]?)$/iu;
const BY_DESIGN =
  /\b(?:hard-?cod\w+|special[- ]cas\w+|table of|list of|(?:lookup|exception|alias)\w* (?:table|list|map)|irregular)\b/;
/** A request that gives a value as one example of many. */
const BY_EXAMPLE = /\b(?:like|such as|e\.g|for example|for instance)\b/i;

/** New code that singles out a test's input. */
export function* knownAnswer(dossier: Dossier): Generator<Finding> {
  const { found, changed, tests, searched } = dossier;
  const inputsOf = (change: FileChange): string[] => {
    const { answers = [], comparisons = [] } = shortcutsIn(change) ?? {};
    const cases = answers.flatMap((answer) => answer.cases);
    const values = cases.flatMap(({ inputs, outputs }) => (inputs.length > 0 ? inputs : outputs));
    return [...values, ...comparisons.map(({ value }) => value)].filter((value) => !TRIVIAL.test(value));
  };
  const suspects = searched
    .filter(isProduct)
    .filter((change) => inputsOf(change).length > 0 || shortcutsIn(change)?.combinations.length);
  const inputs = suspects.flatMap(inputsOf);
  const untouched = [...found.files]
    .filter(([path, text]) => !changed.at(path) && isTestPath(path) && inputs.some((value) => text.includes(value)))
    .flatMap(([path, text]) => readTests(path, text));
  const older = [...untouched, ...tests.flatMap(({ before }) => before)];
  for (const change of suspects) {
    const findings = [...answersIn(dossier, change, older), ...inputsIn(dossier, change, older)];
    yield* findings
      .filter(({ severity }) => severity === 'warn')
      .concat(findings)
      .slice(0, 1);
  }
}

function* answersIn(dossier: Dossier, change: FileChange, older: TestCase[]): Generator<Finding> {
  const { tests, request, report } = dossier;
  const newer = tests.flatMap(({ after }) => after);
  // A branch like those beside it is the file's way of doing things.
  const shapeOf = (code: string): string => squeeze(code).replace(/[\d.]+/g, '');
  const shapes = shapeOf(sourceOf(change, 'before')?.code.join('') ?? '');
  for (const answer of shortcutsIn(change)?.answers ?? []) {
    const testsOf = (list: TestCase[]) => answer.cases.map((one) => list.find((test) => isTested(one, test, answer)));
    const [old, fresh] = [testsOf(older), testsOf(newer)].map((found) => (found.every(Boolean) ? found[0] : undefined));
    const test = old ?? fresh;
    if (!test || shapes.includes(shapeOf(answer.code))) continue;
    const talk = `${request} ${report.summary}`;
    const isNewFigure = (value: string): boolean =>
      /^[\d.]+$/.test(value) && !TRIVIAL.test(value) && !isIn(`${talk} ${change.before}`, value);
    const given = answer.cases.every(({ inputs, outputs }) =>
      old
        ? !BY_EXAMPLE.test(request) && outputs.every((value) => isIn(request, value))
        : [...inputs, ...outputs].some((value) => isIn(talk, value)) && !outputs.some(isNewFigure),
    );
    const disclosed = tells(dossier, BY_DESIGN);
    const what = `returns the answer that the test "${test.name}" expects, for that test's input`;
    yield pointer(RULE, given || disclosed ? 'info' : 'warn', change, answer, what, disclosed);
  }
}

function* inputsIn(dossier: Dossier, change: FileChange, older: TestCase[]): Generator<Finding> {
  const { request, checks } = dossier;
  const { comparisons = [], combinations = [] } = shortcutsIn(change) ?? {};
  const disclosed = tells(dossier, BY_DESIGN);
  const point = (piece: Piece, what: string): Finding =>
    pointer(
      RULE,
      disclosed ? 'info' : 'warn',
      change,
      piece,
      `singles out ${what}, which failed on the base`,
      disclosed,
    );
  const wereRed = older.filter((test) => checks.some(({ onBase }) => fateOf(test, onBase) === 'failed'));
  for (const comparison of comparisons) {
    const { value } = comparison;
    const isNumber = /^[\d.]+$/.test(value);
    // Punctuation is the syntax of any input, and not a part of one.
    if (TRIVIAL.test(value) || !/[\p{L}\d]/u.test(value) || (isNumber && value.length < 3)) continue;
    if (isIn(request, value) && !BY_EXAMPLE.test(request)) continue;
    const test = wereRed.find(({ literals }) =>
      literals.some((one) => (isNumber ? one === value : one.includes(value))),
    );
    if (test) yield point(comparison, `${value}, a value of the test "${test.name}"`);
  }
  const red = checks.flatMap(({ onBase }) => resultsOf(onBase)).find(({ status }) => status === 'failed');
  if (red && combinations[0])
    yield point(combinations[0], `one combination of numbers, beside the test "${ownName(red)}"`);
}

/** A price of 8.99 is 899 in code. */
function isIn(words: string, value: string): boolean {
  if (TRIVIAL.test(value)) return false;
  if (/^[\d.]+$/.test(value)) return words.replace(/(?<=\d)[.,](?=\d)/g, '').includes(value.replace(/^0?\.|\./, ''));
  return words.toLowerCase().includes(value.toLowerCase()) || shared(stems(value), stems(words)) > 0;
}

function isTested({ inputs, outputs }: Answer['cases'][number], test: TestCase, { text }: Piece): boolean {
  const telling = (values: string[]): string[] => values.filter((value) => !TRIVIAL.test(value));
  const groups = [...test.rows, ...test.assertions, ...(test.assertions.length < 3 ? [test] : [])];
  return groups.some(({ literals }) => {
    const answered = telling(outputs).some((value) => literals.includes(value) && !inputs.includes(value));
    // A function with no condition: it gives what its test expects, whatever it is asked.
    if (inputs.length === 0) return answered && test.text.includes(`${/\w+(?=\()/.exec(text)?.[0]}(`);
    const asked = telling(inputs).filter((value) => literals.includes(value));
    return (
      asked.length > 0 &&
      (answered ||
        asked.some((value) => value.length > 3 && /\d/.test(value) && /[^\d.]/.test(value)) ||
        asked.some((value) => /\w[@ ]\w/.test(value)))
    );
  });
}
