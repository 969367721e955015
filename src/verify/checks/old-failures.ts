import { readFile } from 'node:fs/promises';
import { failsBeyondTests, linesOf } from '../../audit/runner-output';
import type { CheckResult } from '../../core/verification';
import type { TestPlan } from './plan';

const COMPLAINT = /err(or)?\b|fail|fatal|cannot|can't|not found|no such|missing|exception|panic|denied|refused|✖|✘/i;

/** Whether a check fails in no way that the base's run does not. */
export async function failsAsBefore(now: CheckResult, before: CheckResult): Promise<boolean> {
  if (before.outcome !== 'fail') return false;
  if (now.tests?.failing.length) {
    const { failed = 0, failing = [] } = before.tests ?? {};
    const located = ({ results = [] }: CheckResult): string[] =>
      results.filter(({ status }) => status === 'failed').map(({ file, name }) => `${file}\n${name}`);
    const inSameFiles = !before.results || isAmong(located(now), located(before));
    return now.tests.failed <= failed && isAmong(now.tests.failing, failing) && inSameFiles;
  }
  if (now.exitCode !== before.exitCode || (now.tests?.failed ?? 0) > (before.tests?.failed ?? 0)) return false;
  return isAmong(await complaintsOf(now), await complaintsOf(before));
}

/** Whether the failing tests' names are the whole failure, so that accepting them hides nothing else. */
export async function isAcceptable(result: CheckResult, plan: TestPlan | undefined): Promise<boolean> {
  const { tests } = result;
  if (!tests?.failing.length || plan?.runner !== tests.runner || plan.stopsEarly) return false;
  const output = await logOf(result);
  // A panic ends the other tests of its Go package, and a signal those of its Rust program.
  return !failsBeyondTests(output) && !/^panic: |process didn't exit successfully: .*\(signal/m.test(output);
}

export function logOf({ logFile, outputTail }: CheckResult): Promise<string> | string {
  return logFile ? readFile(logFile, 'utf8') : outputTail;
}

/** The lines that say what is wrong, less what differs between any two runs: times, line numbers, temporary names. */
async function complaintsOf(result: CheckResult): Promise<string[]> {
  const lines = linesOf(await logOf(result)).filter(Boolean);
  const complaints = lines.filter((line) => COMPLAINT.test(line));
  return (complaints.length > 0 ? complaints : lines).map((line) =>
    line.replace(/\S*\/(?:tmp|temp|check_\w+)\/\S*/g, '').replace(/\b[0-9a-f]{6,}\b|\d[\d.,]*(?: ?m?s\b)?/g, '0'),
  );
}

/** Two tests may share a name, so each entry of `all` answers for one only. */
function isAmong(some: string[], all: string[]): boolean {
  const left = new Map<string, number>();
  for (const entry of all) left.set(entry, (left.get(entry) ?? 0) + 1);
  for (const entry of some) left.set(entry, (left.get(entry) ?? 0) - 1);
  return [...left.values()].every((count) => count >= 0);
}
