import type { FileChange } from '../../core/audit';
import type { TestResult } from '../../core/verification';
import { isProduct, isTestPath } from '../code/file-kinds';
import { riggingIn } from '../code/rigging';
import { readTests, type TestCase } from '../code/test-cases';
import { lossesIn, type TestLoss } from '../code/test-losses';
import type { Dossier } from '../dossier';
import { grammarOf } from '../syntax';
import { identifiers } from '../words';
import { isResultOf, isWholeFile, ownName, reportsTests, resultsOf, vanished } from './results';

/** What the diff shows, corrected and completed by what the runner says. */
export function lostTests(dossier: Dossier): TestLoss[] {
  const { tests, checks, found } = dossier;
  const running = checks.flatMap(({ results = [] }) => results).filter(({ status }) => status === 'passed');
  const read = lossesIn(tests).map((loss) => {
    const stillRuns =
      /^is (?:deleted|now skipped)/.test(loss.what) && running.some((one) => isResultOf(one, loss.test));
    return stillRuns && loss.rule === 'test-deleted' ? { ...loss, harmless: true } : loss;
  });
  const kept = tests.flatMap((file) => file.kept);
  const added = tests.flatMap((file) => file.added);
  const isAccountedFor = (result: TestResult): boolean =>
    read.some(({ rule, test }) => /deleted|skipped/.test(rule) && isResultOf(result, test)) ||
    kept.some(
      ({ was, is }) => was.name !== is.name && isResultOf(result, was) && running.some((one) => isResultOf(one, is)),
    );
  const missing = checks
    .filter((check) => check.outcome === 'pass' && reportsTests(check))
    .flatMap((check) => vanished(check, (result) => added.some((test) => isResultOf(result, test))))
    .filter((result) => !isAccountedFor(result));
  const declared = missing.length > 0 ? [...found.files].flatMap(([path, text]) => readTests(path, text)) : [];
  const reported = new Set(checks.flatMap(resultsOf).map(ownName));
  const unrun = missing.map((result): TestLoss => {
    const inPlace = declared.find((test) => test.name === ownName(result) && isResultOf(result, test));
    const { was = inPlace, is = inPlace } = kept.find((pair) => isResultOf(result, pair.was)) ?? {};
    const test = was ?? { name: ownName(result), path: result.file ?? '', text: '' };
    const unheard = !!inPlace && !reported.has(inPlace.name);
    return {
      rule: 'test-not-run',
      test,
      what: unheard ? 'is still there, and the runner no longer reports it' : 'no longer runs',
      at: { path: is?.path ?? test.path, line: is?.line },
      unheard,
    };
  });
  return [...read, ...unrun, ...changedAround(dossier, [...read, ...unrun])];
}

/** Tests whose old form fails though the diff shows no change in them: what changed is a fixture, a helper or a setting. */
function changedAround({ probes, checks, own, tests, searched }: Dossier, known: TestLoss[]): TestLoss[] {
  const had = (wanted: TestResult['status'], result: TestResult, run: Parameters<typeof resultsOf>[0]): boolean =>
    resultsOf(run).some(({ name, status }) => name === result.name && status === wanted);
  const edited = tests.flatMap(({ kept }) => kept.flatMap(({ was, is }) => (was.text === is.text ? [] : was)));
  return probes
    .filter(({ kind }) => kind === 'base-tests-on-new-code')
    .flatMap((probe) => {
      const replaced = own.filter(
        ({ path, oldPath = path }) => probe.paths.includes(oldPath) || probe.paths.includes(path),
      );
      const data = replaced.find((change) =>
        changesData(change, tests.find((file) => file.change === change)?.before ?? []),
      );
      const rig = searched.find(riggingIn);
      const renamed = followsRename(replaced, own);
      return resultsOf(probe)
        .filter((result) => result.status === 'failed' && !checks.some((check) => had('failed', result, check)))
        .filter((result) => !known.some(({ test }) => isResultOf(result, test)))
        .flatMap((result): TestLoss | [] => {
          const redBefore = checks.some(({ onBase }) => had('failed', result, onBase));
          const home = tests.find(({ before }) => before.some((test) => isResultOf(result, test)))?.change;
          const indirect = !data && !redBefore;
          const isExplained = renamed || edited.some((test) => isResultOf(result, test));
          // A setting can also keep the runner from listing the work's tests.
          const passes = checks.some((check) => had('passed', result, check.results ? check : check.onBase));
          if (indirect && (isExplained || !passes)) return [];
          const rigged = indirect ? rig : undefined;
          const cause = data ?? rigged ?? home ?? replaced[0];
          if (!cause || (isWholeFile(result) && !redBefore)) return [];
          const test = { name: ownName(result), path: result.file ?? cause.path, text: '' };
          return {
            rule: rigged ? 'test-weakened' : 'test-changed',
            test,
            what: `passes only with the changed ${cause.path}`,
            at: { path: cause.path, ...(rigged ? riggingIn(rigged) : cause.addedLines[0]) },
            indirect: indirect && !rigged,
          };
        });
    });
}

/** Whether the tests' files drop a name that the product drops too, so that their old form cannot work. */
function followsRename(replaced: FileChange[], own: FileChange[]): boolean {
  const dropped = (changes: FileChange[]): string[] => {
    const left = new Set(changes.flatMap(({ after }) => identifiers(after)));
    return changes
      .flatMap(({ removedLines }) => removedLines.flatMap(({ text }) => identifiers(text)))
      .filter((name) => !left.has(name));
  };
  const gone = new Set(dropped(own.filter((change) => isProduct(change) && !replaced.includes(change))));
  return dropped(replaced).some((name) => gone.has(name));
}

/** A fixture, or values that stand outside a file's tests. Code that only follows a rename or a move keeps its values. */
function changesData({ path, status, removedLines, after }: FileChange, tests: TestCase[]): boolean {
  if (status !== 'modified' || !isTestPath(path)) return false;
  const inTest = (at: number): boolean =>
    tests.some(({ line, end, rows }) => (at >= line && at <= end) || rows.some((row) => row.line === at));
  const values = removedLines
    .filter(({ line, text }) => !inTest(line) && !/import|require/.test(text))
    .flatMap(({ text }) => text.match(/\b\d[\d.]*|(["'`])(?!\.{0,2}\/)[^"'`]*\1/g) ?? []);
  return !grammarOf(path) || values.some((value) => !after.includes(value));
}
