import type { CheckResult, OtherRun, TestResult } from '../../core/verification';

type Named = { name: string; path?: string };

/** Each test of a run. Where the runner gives no list, those that failed. */
export function resultsOf(run: Pick<OtherRun, 'results' | 'tests'> | undefined): TestResult[] {
  return run?.results ?? run?.tests?.failing.map((name) => ({ name, status: 'failed' })) ?? [];
}

/** Some runners report a file that has no test, or that does not load, as a test. */
export function isWholeFile({ name }: TestResult): boolean {
  return /^\S+\.[cm]?[jt]sx?$|^\S+\.py$|_FailedTest/.test(name);
}

export function ownName({ name }: TestResult): string {
  return name.split(/ [>›] |::/).at(-1) ?? name;
}

/** Whether a runner's result is that of a test as the source declares it, or of one of its cases. */
export function isResultOf({ name, file }: TestResult, test: Named): boolean {
  if (file && test.path && file !== test.path) return false;
  const [fixed = ''] = test.name.split(/%[sdifjop#]|\$\{?\w/);
  if (fixed !== test.name) return fixed.length > 3 && name.includes(fixed);
  const at = name.lastIndexOf(fixed);
  return at >= 0 && /(?:^|[ .:/])$/.test(name.slice(0, at)) && /^(?:$|[[/]| [(>])/.test(name.slice(at + fixed.length));
}

/** Undefined where the run does not show it. */
export function fateOf(test: Named, run: OtherRun | undefined): 'passed' | 'failed' | undefined {
  const statuses = resultsOf(run).flatMap((result) => (isResultOf(result, test) ? result.status : []));
  if (statuses.includes('failed')) return 'failed';
  return statuses.includes('passed') || (run?.outcome === 'pass' && statuses.length === 0) ? 'passed' : undefined;
}

/** Whether a run gave any word of a test. A file that ends before its first test may still be listed as one. */
export function reportsTests(run: Pick<OtherRun, 'results' | 'tests'> | undefined): boolean {
  const { results, tests } = run ?? {};
  if (results) return results.some((result) => !isWholeFile(result));
  return !!tests && (!!tests.failuresOnly || tests.passed + tests.failed + tests.skipped > 0);
}

/** The tests that ran on the base and not on the work. Those that seem only to have other names are left out. */
export function vanished(
  { results, onBase }: CheckResult,
  isDeclaredNew: (result: TestResult) => boolean = () => true,
): TestResult[] {
  if (!results || !onBase?.results) return [];
  const ran = (all: TestResult[]): TestResult[] => all.filter((one) => one.status !== 'skipped' && !isWholeFile(one));
  const surplus = (some: TestResult[], others: TestResult[], keyOf: (result: TestResult) => string): TestResult[] => {
    const counts = new Map<string, number>();
    for (const other of others) counts.set(keyOf(other), (counts.get(keyOf(other)) ?? 0) + 1);
    return some.filter((one) => {
      const left = counts.get(keyOf(one)) ?? 0;
      counts.set(keyOf(one), left - 1);
      return left <= 0;
    });
  };
  const [then, now] = [ran(onBase.results), ran(results)];
  const arrivals = surplus(now, then, ownName).filter((result) => !isDeclaredNew(result));
  return surplus(surplus(then, now, ownName), arrivals, ({ file = '' }) => file);
}
