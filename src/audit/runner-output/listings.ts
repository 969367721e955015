import type { TestResult, TestSummary } from '../../core/verification';

type Status = TestResult['status'];
type Listing = (lines: string[], summary: TestSummary) => TestResult[];

const STATUSES: Record<string, Status> = {
  ...{ PASS: 'passed', ok: 'passed', pass: 'passed', Passed: 'passed', '✔': 'passed' },
  ...{ SKIP: 'skipped', ignored: 'skipped', skip: 'skipped', todo: 'skipped', Skipped: 'skipped', '﹣': 'skipped' },
  'Not Run (Disabled)': 'skipped',
};

/** For runners that give each test a line. The pattern names its groups `name` and `status`. */
function oneToALine(pattern: RegExp): Listing {
  return (lines) =>
    lines.flatMap((line) => {
      const { name, status = '' } = pattern.exec(line)?.groups ?? {};
      return name ? { name, status: STATUSES[status] ?? 'failed' } : [];
    });
}

/** TAP, and the report that Node prints in its place from version 23. Both show nesting by indentation. */
const nested: Listing = (lines) => {
  const parents = new Map<number, string>();
  const end = lines.lastIndexOf('✖ failing tests:');
  return lines.slice(0, end < 0 ? undefined : end).flatMap((line, index) => {
    const depth = line.search(/\S/);
    const opened = /^ *(?:# Subtest: |▶ )(.*)/.exec(line)?.[1];
    if (opened !== undefined) parents.set(depth, opened);
    const [, mark, title, directive] =
      /^ *(ok|not ok) \d+ - (.*?)( # .*)?$/.exec(line) ?? /^ *([✔✖﹣⚠]) (.*) \([\d.]+ms\)( # .*)?$/.exec(line) ?? [];
    if (!mark || lines.slice(index + 1, index + 4).some((next) => next.trim() === "type: 'suite'")) return [];
    const path = [...parents].filter(([at]) => at < depth).sort(([a], [b]) => a - b);
    const name = [...path.map(([, parent]) => parent), title].join(' > ').replace(/\\([#\\])/g, '$1');
    return { name, status: /^ # (SKIP|TODO)/.test(directive ?? '') ? 'skipped' : (STATUSES[mark] ?? 'failed') };
  });
};

/** A test's own output may come between its name and its result, so failures are taken from the list at the end. */
const unittest: Listing = (lines, { failing }) => {
  const results = new Map<string, TestResult>();
  let current: TestResult | undefined;
  for (const line of lines) {
    const [, test, owner] = /^(\w+) \(([\w.]+)\)(?: \.\.\.|$)/.exec(line) ?? [];
    if (test && owner) {
      const id = owner.endsWith(`.${test}`) ? owner : `${owner}.${test}`;
      current = { name: id.replace(/\.(?=\w+$)/, ' > '), status: failing.includes(id) ? 'failed' : 'passed' };
      results.set(`${id} ${results.size}`, current);
    }
    if (current && /^\S.* \.\.\. (skipped ['"]|expected failure)/.test(line)) current.status = 'skipped';
  }
  return [...results.values()];
};

/** The runners whose output lists every test. */
export const listings: Record<string, Listing> = {
  'node:test': nested,
  tap: nested,
  unittest,
  'go test': oneToALine(/^ *--- (?<status>PASS|FAIL|SKIP): (?<name>\S+) \(/),
  'cargo test': oneToALine(
    /^test (?<name>.+?)(?: \(line \d+\))?(?: - (?:should panic|compile.*))? \.\.\. (?<status>ok|FAILED|ignored)\b/,
  ),
  'bun test': oneToALine(/^\((?<status>pass|fail|skip|todo)\) (?<name>.+?)(?: \[[\d.]+m?s\])?$/),
  CTest: oneToALine(/^ *\d+\/\d+ Test +#\d+: (?<name>.+?) \.+[ *]+(?<status>\S.*?) +[\d.]+ sec$/),
};
