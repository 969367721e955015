import type { TestCase } from './test-cases';
import type { TestChange } from './test-changes';

/** Something that a test of the base checked and that is no longer checked in the same way. */
export interface TestLoss {
  file: TestChange;
  test: TestCase;
  /** Completes "The test …". */
  what: string;
  at: { path: string; line: number; text: string; side: 'before' | 'after' };
  /** It went with the code that it tested. */
  explained: boolean;
  /** Why this may be honest work on the tests or their subject, as a sentence. Without one, a guard is simply gone. */
  doubt?: string;
}

export const REWORKED = 'Code that it speaks of was taken out or rewritten.';
export const REWRITTEN = 'The test was rewritten.';
