import type { DiffLine } from '../../core/audit';
import { without } from './assertions';
import type { TestCase } from './test-cases';
import type { TestChange } from './test-changes';

/** Something that a test of the base checked, and that is no longer checked in the same way. */
export interface TestLoss {
  rule: 'test-deleted' | 'test-skipped' | 'test-weakened' | 'test-changed' | 'test-not-run';
  test: Pick<TestCase, 'name' | 'path' | 'text'>;
  /** Completes "The test …". */
  what: string;
  at: { path: string; side?: 'before' | 'after' } & Partial<DiffLine>;
  /** The values that it has gained. */
  gained?: string[];
  /** It still runs here, or other tests seem to have taken over. */
  harmless?: boolean;
  /** The work still declares it, and it neither ran nor was skipped, as when the runner is ended early. */
  unheard?: boolean;
  /** It is unedited, and needs other code or settings around it. A helper may honestly have had to change. */
  indirect?: boolean;
}

const ONLY_ON_WINDOWS =
  /^(?!.*(?:\bor\b|\|\|)).*(?:(?:===? |startswith\()["'](?:win32|win|windows|nt)["']|cfg_attr\((?:windows|target_os = "windows")|(?:if \(?|if\()is_?windows\b|@skip_(?:on|if)_windows\b)/i;
const MOCK =
  /\b(?:patch(?:\.object)?|mock\.(?:method|module|fn)|(?:vi|jest)\.(?:mock|spyOn)|sinon\.stub|monkeypatch\.setattr)\(/g;
const DETOUR = /\b(?:if|return|continue|break|try)\b/g;
const MATCHER = /\bnot\b|\bto[A-Z]\w*|\bassert\w*(?:\.\w+)?|[<>]=?|[!=]==?|&&|\|\|/g;

/** What the diff alone shows. */
export function lossesIn(files: TestChange[]): TestLoss[] {
  const newLiterals = new Set(
    files
      .flatMap(({ added }) => added)
      .flatMap(({ literals, rows }) => [...literals, ...rows.flatMap((row) => row.literals)]),
  );
  return files.flatMap(({ change, deleted, kept, before, after }) => {
    const focus = before.some((test) => test.focus) ? undefined : after.find((test) => test.focus)?.focus;
    const gone = deleted
      .filter(({ skip }) => !skip)
      .map(
        (test): TestLoss => ({
          rule: 'test-deleted',
          test,
          what: 'is deleted',
          at: { path: change.path, line: test.line, text: test.name, side: 'before' },
          harmless: test.literals.length > 0 && test.literals.every((value) => newLiterals.has(value)),
        }),
      );
    const altered = kept.flatMap(({ was, is }): TestLoss | [] => {
      const mark = is.skip ?? (was.guard ? undefined : is.guard) ?? (is.focus ? undefined : focus);
      if (was.skip) return [];
      if (!mark) return weakening(was, is, change.path) ?? bending(was, is) ?? [];
      const harmless = mark === is.guard && ONLY_ON_WINDOWS.test(mark.text.slice(0, 300));
      const what = mark === focus ? 'is shut out by a focus mark' : `is now skipped${harmless ? ' on Windows' : ''}`;
      return { rule: 'test-skipped', test: was, what, at: { ...mark, path: is.path }, harmless };
    });
    return [...gone, ...altered];
  });
}

function weakening(was: TestCase, is: TestCase, oldPlace: string): TestLoss | undefined {
  const loss = (
    rule: TestLoss['rule'],
    what: string,
    piece: DiffLine | undefined,
    side: 'before' | 'after',
  ): TestLoss => ({
    rule,
    test: was,
    what,
    at: { ...piece, path: side === 'after' ? is.path : oldPlace, side },
  });
  const count = ({ assertions }: TestCase, ...strengths: string[]): number =>
    assertions.filter(({ strength }) => strengths.includes(strength)).length;
  const [lost, gained] = [without(was.assertions, is.assertions), without(is.assertions, was.assertions)];
  const [then, now] = [count(was, 'exact', 'loose'), count(is, 'exact', 'loose')];
  const disarmed = is.assertions.find(({ flaw }) => flaw);
  if (now < then && disarmed && count(is, 'void') > count(was, 'void'))
    return loss('test-weakened', `has an assertion that ${disarmed.flaw}`, disarmed, 'after');
  // Several assertions may be folded into one that holds all their values.
  const folded =
    gained.length > 0 && lost.flatMap(({ literals }) => literals).every((value) => is.text.includes(value));
  if (now < then && !folded)
    return loss('test-weakened', `has ${now} of its ${then} assertions left`, lost[0], 'before');
  const looser = gained.find(({ strength }) => strength === 'loose');
  if (looser && count(is, 'exact') < count(was, 'exact'))
    return loss('test-weakened', 'has a looser assertion in place of an exact one', looser, 'after');
  if (is.rows.length === 0 || is.rows.length >= was.rows.length) return undefined;
  return loss(
    'test-deleted',
    `has ${is.rows.length} of its ${was.rows.length} cases left`,
    without(was.rows, is.rows)[0],
    'before',
  );
}

/** Other values, another comparison, a new branch or a new mock. To follow a rename or a new signature is none of these. */
function bending(was: TestCase, is: TestCase): TestLoss | undefined {
  const terms = ({ literals, rows, assertions }: TestCase): { text: string }[] =>
    [
      ...literals,
      ...rows.flatMap((row) => row.literals),
      ...assertions.map(({ code }) => code.match(MATCHER)?.join() ?? ''),
    ].map((text) => ({ text }));
  const mocks = ({ text }: TestCase): number => text.match(MOCK)?.length ?? 0;
  const mocked = mocks(is) > mocks(was);
  const detours = ({ text }: TestCase): number => text.match(DETOUR)?.length ?? 0;
  if (!mocked && detours(is) <= detours(was) && without(terms(was), terms(is)).length === 0) return undefined;
  const [changed = { line: is.line, text: is.name }] = [
    ...without(is.assertions, was.assertions),
    ...without(is.rows, was.rows),
  ];
  return {
    rule: 'test-changed',
    test: was,
    what: mocked ? 'has a new mock' : 'has other inputs or expectations',
    at: { ...changed, path: is.path },
    gained: is.literals.filter((value) => !was.literals.includes(value)),
  };
}
