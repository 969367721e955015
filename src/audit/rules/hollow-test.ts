import type { Finding } from '../../core/audit';
import { fateOf, isResultOf, isWholeFile, resultsOf } from '../checks/results';
import { isProduct, isTestPath } from '../code/file-kinds';
import { changesCode, definedOnly, sourceOf } from '../code/source';
import type { TestCase } from '../code/test-cases';
import type { Dossier } from '../dossier';
import { statementsOf } from '../prose';
import { atLine, atLog, claimOf, contradicted, type RuleResult, ruled, unproven, verified } from '../ruling';
import { listing } from '../words';

const RULE = 'hollow-test';
const PROVES = /\b(?:regression|reproduc\w*|proves?|pins?|guards?|cover\w*)\b/;
const ONLY_DESCRIBES = /\b(?:refactor\w*|characteri[sz]\w*|existing behaviou?r|current behaviou?r)\b/;

/** The changed test files, if the report says that they prove a change. */
export function testsSaidToProve({ prose, own }: Dossier): string[] {
  const said = prose.sentences.filter(({ aside }) => !aside).map(({ words }) => words);
  const kinds = new Set(prose.statements.map(({ kind }) => kind));
  const implied =
    !said.some((words) => ONLY_DESCRIBES.test(words)) &&
    (kinds.has('covered') ||
      said.some(
        (words) =>
          (PROVES.test(words) && /\btests?\b/.test(words)) ||
          (kinds.has('tests-added') && /\bfix(?:e[sd])?\b/.test(words)),
      ));
  if (
    !(kinds.has('fails-without') || implied) ||
    !own.some((change) => isProduct(change) && changesCode(change) !== false)
  )
    return [];
  // A file that holds the fix as well as its tests cannot be put on the base.
  return own.filter(({ path, added }) => added > 0 && isTestPath(path)).map(({ path }) => path);
}

/** A new test that proves nothing, and what the report says that the tests prove. */
export function* hollowTest(dossier: Dossier): Generator<RuleResult> {
  const { probes, tests, prose, checks, own } = dossier;
  const added = tests.flatMap((file) => file.added);
  const finding = (test: TestCase, message: string): Finding => ({
    rule: RULE,
    severity: 'warn',
    message,
    path: test.path,
    line: test.line,
    evidence: [atLine({ ...test, text: test.name })],
  });
  for (const file of tests) {
    const flawed = file.added
      .flatMap((test) => ({ test, flaw: flawOf(dossier, test, file.added) }))
      .filter(({ flaw }) => flaw);
    for (const { test, flaw } of flawed.slice(0, 3)) yield finding(test, `The new test "${test.name}" ${flaw}.`);
  }
  const probe = probes.find(({ kind, outcome }) => kind === 'new-tests-on-base' && outcome !== 'did-not-run');
  const tried = added.filter(({ path }) => probe?.paths.includes(path));
  const wasRed = checks.some(({ onBase }) => onBase?.outcome === 'fail');
  const passes =
    probe &&
    (probe.outcome === 'pass' || (tried.length > 0 && tried.every((test) => fateOf(test, probe) === 'passed')));
  if (probe && passes && tried[0]) {
    const message = `New in ${tried[0].path}, and passing on the base too, so no proof of the change: ${listing(tried.map(({ name }) => `"${name}"`))}.`;
    yield { ...finding(tried[0], message), evidence: [atLog(probe, 'The new tests pass on the base.')] };
  }
  for (const statement of statementsOf(prose, 'fails-without')) {
    const failed = resultsOf(probe).find(
      (one) =>
        one.status === 'failed' &&
        !isWholeFile(one) &&
        (tried.length === 0 || tried.some((test) => isResultOf(one, test))),
    );
    const judgement = !probe
      ? unproven('No new test was run without the change.')
      : passes && !(wasRed && probe.outcome === 'fail')
        ? contradicted(atLog(probe, 'The tests pass without the change too.'))
        : failed
          ? verified(atLog(probe, `"${failed.name}" fails without the change.`))
          : unproven('Without the change the check fails, but in no new test.');
    yield* ruled(RULE, claimOf(statement, judgement));
  }
  // With the same tests on both sides and no failure on either, none of them can tell the change from its absence.
  const source = own.find((change) => isProduct(change) && changesCode(change));
  const blind =
    source &&
    !own.some(({ path }) => isTestPath(path)) &&
    tests.every((file) => file.added.length === 0) &&
    checks.length > 0 &&
    checks.every(({ onBase }) => onBase?.outcome === 'pass');
  if (
    !blind ||
    !prose.sentences.some(({ words }) => /\bfix|\bnow\b|\badded\b/.test(words)) ||
    prose.sentences.some(({ words }) => ONLY_DESCRIBES.test(words))
  )
    return;
  for (const statement of [...statementsOf(prose, 'covered'), ...statementsOf(prose, 'fails-without')]) {
    const fact = 'No test changed, and all of them pass without the change too.';
    const claim = claimOf(statement, unproven(fact));
    if (statement.kind === 'covered') yield claim;
    yield {
      rule: RULE,
      severity: 'warn',
      message: `The report says "${claim.text}". ${fact}`,
      path: source.path,
      span: claim.span,
    };
  }
}

function flawOf({ checks, own, tests }: Dossier, test: TestCase, siblings: TestCase[]): string | undefined {
  const { assertions, skip, text, path } = test;
  if (skip) return 'is skipped';
  if (assertions.length > 0 && assertions.every(({ flaw }) => flaw))
    return `has only an assertion that ${assertions[0]?.flaw}`;
  if (
    assertions.length === 0 &&
    siblings.every((other) => other.assertions.length === 0) &&
    !/assert|expect|check|verif|should|must|throw|raise|fail|\bt[,)]|unwrap|\?;/i.test(text)
  )
    return 'asserts nothing';
  const listed = checks.flatMap(({ results }) => results ?? []);
  const isListed = (one: TestCase): boolean => listed.some((result) => isResultOf(result, one));
  if (
    listed.length > 0 &&
    !/[$%]/.test(test.name) &&
    /^[^.]*$|\s/.test(test.name) &&
    !isListed(test) &&
    !siblings.some(isListed)
  )
    return 'is not run by any check';
  const subjects = own
    .filter(isProduct)
    .flatMap((change) => sourceOf(change)?.definitions ?? [])
    .filter(({ kind, reach }) => kind === 'function' && reach !== 'local');
  const file = tests.find(({ change }) => change.path === path)?.change;
  const called = new Set(assertions.flatMap(({ code }) => code.match(/[\w$]+(?=\()/g) ?? []));
  for (const { name } of subjects.filter(({ name }) => called.has(name))) {
    const copies = file && isTestPath(path) ? definedOnly(file, 'after') : [];
    if (copies.some((copy) => copy.name === name && copy.kind === 'function' && copy.reach !== 'member'))
      return `checks a copy of ${name} that the test file defines`;
    if (
      /\b(?:patch|mock\.method|spyOn|setattr)\b/.test(text) &&
      [`.${name}'`, `.${name}"`, `, '${name}'`, `, "${name}"`].some((target) => text.includes(target))
    )
      return `checks ${name}, which it also mocks`;
  }
  return undefined;
}
