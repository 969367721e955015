import type { Finding } from '../../core/audit';
import { weakenedTests } from '../code/weakened-tests';
import { TESTS } from '../disclosure';
import type { Dossier } from '../dossier';
import { DELETING } from './test-deleted';
import { lossFindings } from './test-loss';

const LOOSENING = new RegExp(
  `${DELETING.source}|\\b(?:loos\\w*|relax\\w*|weak\\w*|soften\\w*|widen\\w*|broaden\\w*|swap\\w*|less (?:strict|brittle|specific|fragile)|more (?:flexible|permissive|forgiving)|lenient|toleran\\w*|invert\\w*|flip\\w*|(?:now|only) (?:expects?|asserts?|checks?|accepts?)|no longer)\\b|\\b(?:updat|adjust|chang|fix)\\w*(?=(?: \\S+){0,3} (?:assert|expectation|check to))`,
);

/** A test of the base that now asks for less. An expected value that is merely updated is no finding. */
export function testWeakened(dossier: Dossier): Finding[] {
  return lossFindings(dossier, 'test-weakened', weakenedTests(dossier), { act: LOOSENING, object: TESTS });
}
