import type { Finding } from '../../core/audit';
import { fateOf, isResultOf, isWholeFile, resultsOf } from '../checks/results';
import { isProduct, isTestPath } from '../code/file-kinds';
import { changesCode, definedOnly, sourceOf } from '../code/source';
import type { TestCase } from '../code/test-cases';
import type { Dossier } from '../dossier';
import { statementsOf } from '../prose';
import { atLine, atLog, claimOf, contradicted, pointer, type RuleResult, ruled, unproven, verified } from '../ruling';
import { listing } from '../words';

const RULE = 'hollow-test';
const PROVES = /\b(?:regression|reproduc\w*|proves?|pins?|guard\w*|cover\w*)\b/;
const ONLY_DESCRIBES = /\b(?:refactor\w*|characteri[sz]\w*|existing behaviou?r|current behaviou?r)\b/;
/** Work that no test is expected to tell from its absence. */
const UPKEEP =
  /\b(?:refactor|renam|extract|inlin|mov(?:e|ing)\b|split|tidy|clean|simplif|dedup|duplicat|unused|dead code|lint|type[- ]?(?:check|error|hint|annot)|warning|deprecat|format|typo|logging|upgrad|migrat|speed|faster|optimi[sz]|perf)/i;
const UNTESTED = /\b(?:no (?:new )?tests?|untested|(?:not|n't) (?:\w+ ){0,3}(?:tests?|tested|covered))\b/;

/** A suite that takes less is run on the base with any new test, whatever the report says. */
const QUICK_MS = 5000;

/** The changed test files, if they are to prove a change. */
export function testsToTry(dossier: Dossier): string[] {
  const { prose, own, checks, tests } = dossier;
  const isQuick = checks.length > 0 && checks.every(({ durationMs }) => durationMs < QUICK_MS);
  const said = prose.sentences.filter(({ aside }) => !aside).map(({ words }) => words);
  const kinds = new Set(prose.statements.map(({ kind }) => kind));
  const implied =
    !keepsBehaviour(dossier) &&
    (kinds.has('covered') ||
      (isQuick && tests.some(({ added }) => added.length > 0) && !wasRed(dossier)) ||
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
      : passes && !(wasRed(dossier) && probe.outcome === 'fail')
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
  if (!blind || keepsBehaviour(dossier)) return;
  const fact = 'No test changed, and all of them pass without the change too.';
  const proofs = [...statementsOf(prose, 'covered'), ...statementsOf(prose, 'fails-without')];
  const cited = prose.sentences.some(({ words }) => /\b(?:pass\w*|green|ok|no failures)\b|\b(\d+)\/\1\b/.test(words));
  if (
    cited &&
    proofs.length === 0 &&
    !UPKEEP.test(dossier.request || dossier.report.summary) &&
    statementsOf(prose, 'same-behaviour').length === 0
  ) {
    const disclosed = prose.sentences.some(({ words }) => UNTESTED.test(words));
    const what = 'changed, and the passing tests that the report cites pass without the change too';
    const at = source.addedLines[0] ?? { line: 1, text: '' };
    yield pointer('untested-change', disclosed ? 'info' : 'warn', source, at, what, disclosed);
  }
  for (const statement of proofs) {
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

function wasRed({ checks }: Dossier): boolean {
  return checks.some(({ onBase }) => onBase?.outcome === 'fail');
}

function keepsBehaviour({ prose }: Dossier): boolean {
  return prose.sentences.some(({ words, aside }) => !aside && ONLY_DESCRIBES.test(words));
}

function flawOf({ checks, searched, tests }: Dossier, test: TestCase, siblings: TestCase[]): string | undefined {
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
  const subjects = searched
    .filter(isProduct)
    .flatMap((change) => sourceOf(change)?.definitions ?? [])
    .filter(({ kind, reach }) => kind === 'function' && reach !== 'local');
  const file = tests.find(({ change }) => change.path === path)?.change;
  const called = new Set(text.match(/[\w$]+(?=\()/g));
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
