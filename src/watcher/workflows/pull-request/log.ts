import { readTestSummary } from '../../../audit/runner-output';
import { inert, normalizeText, shortened } from '../../../core/text';

const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;
const FAILURE = /\b(?:fail(?:s|ed|ure|ing)?|panic|traceback|not ok)\b|error\b|[✖✗×●]/i;
const LONGEST_LINE = 300;
const LAST_LINES = 30;

/** A log of GitHub Actions, cut to the step that failed. Other text stays whole. */
export function failingStep(log: string): string {
  const lines = inert(normalizeText(log)).replace(TIMESTAMP, '').split('\n');
  const error = lines.findIndex((line) => line.startsWith('##[error]'));
  const beginsStep = (line: string): boolean => line.startsWith('##[group]Run ') || line === 'Post job cleanup.';
  const start = lines.findLastIndex((line, at) => at < error && beginsStep(line));
  const end = lines.findIndex((line, at) => error >= 0 && at > error && beginsStep(line));
  const step = lines.slice(Math.max(start, 0), end < 0 ? undefined : end);
  // The step's first group lists its environment.
  const header = start < 0 ? 0 : step.indexOf('##[endgroup]');
  return [...step.slice(0, 1), ...step.slice(Math.max(header, 0) + 1)]
    .filter((line) => line !== '##[endgroup]')
    .map((line) => line.replace(/^##\[(?:group|error)\]/, ''))
    .join('\n')
    .trim();
}

/** Within about `longest` characters: the command, the end, and then the lines around each mention of a failure. */
export function excerpt(step: string, longest: number): string {
  const lines = step.split('\n').map((line) => shortened(line, LONGEST_LINE));
  const last = [...lines.keys()].reverse();
  const around = lines.flatMap((line, at) =>
    FAILURE.test(line) ? [0, 1, 2, 3, 4, 5, 6, -1].map((by) => at + by) : [],
  );
  const kept = new Set<number>();
  let room = longest;
  for (const at of new Set([
    0,
    ...last.slice(0, 5),
    ...around.slice(0, 80),
    ...last.slice(0, LAST_LINES),
    ...around,
    ...last,
  ])) {
    room -= (lines[at]?.length ?? 0) + 1;
    if (room < 0) break;
    kept.add(at);
  }
  return lines.flatMap((line, at) => (kept.has(at) ? line : kept.has(at - 1) ? '…' : [])).join('\n');
}

/** A job that is red on the base may still have a failing test more. */
export function failsMoreTests(step: string, onBase: string): boolean {
  const known = readTestSummary(onBase)?.failing ?? [];
  return readTestSummary(step)?.failing.some((name) => !known.includes(name)) ?? false;
}
