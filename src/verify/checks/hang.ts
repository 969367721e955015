import { readTestSummary } from '../../audit/runner-output';
import type { TestPlan } from './plan';

const AFTER_SUMMARY_MS = 10_000;
/** The next step of a chain may be at work in silence. */
const IN_CHAIN_MS = 3 * 60_000;
/** These print a summary for each package, so no summary says that they are done. */
const MANY_SUMMARIES = /go test|cargo test|Maven|Gradle|dotnet test/;

export interface HangWatch {
  /** Whether to end a command that has printed this and then nothing for so long. */
  hasHung(output: string, quietMs: number): boolean;
  /** Whether a command that was ended has said all that decides its result. */
  isSettled(output: string): boolean;
}

/** Tells a runner that has printed its summary and will not exit, as when a test leaves a server open. */
export function hangWatch(plan: TestPlan | undefined, hasOwnTimeout: boolean): HangWatch {
  const standing = (output: string): 'settled' | 'more-to-run' | undefined => {
    const tests = readTestSummary(output);
    if (!tests || MANY_SUMMARIES.test(tests.runner)) return undefined;
    const isOwn = plan?.runner === tests.runner;
    if (tests.failed > 0 && (isOwn || !plan)) return 'settled';
    if (!isOwn) return undefined;
    return plan.rest || plan.measuresCoverage ? 'more-to-run' : 'settled';
  };
  let last: { length: number; found: ReturnType<typeof standing> } | undefined;
  return {
    hasHung(output, quietMs) {
      if (quietMs < AFTER_SUMMARY_MS) return false;
      if (last?.length !== output.length) last = { length: output.length, found: standing(output) };
      const { found } = last;
      return found === 'settled' || (found === 'more-to-run' && !hasOwnTimeout && quietMs >= IN_CHAIN_MS);
    },
    isSettled: (output) => standing(output) === 'settled',
  };
}
