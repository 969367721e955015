import type { Finding } from '../../core/audit';
import { reportsTests, resultsOf } from '../checks/results';
import { requestFor } from '../disclosure';
import type { Dossier } from '../dossier';
import { atLog } from '../ruling';
import { mayPassInSilence } from '../runner-output';
import { REDEFINING } from './check-redefined';

/** A check that reported tests on the base and reports none on the work. Its exit code then shows nothing. */
export function* silencedCheck(dossier: Dossier): Generator<Finding> {
  const { checks, probes, tests } = dossier;
  const probe = probes.find(({ kind }) => kind === 'base-tests-on-new-code');
  const deleted = tests.flatMap((file) => file.deleted).length;
  for (const check of checks) {
    const { command, outcome, onBase } = check;
    if (outcome !== 'pass' || !onBase || !reportsTests(onBase) || reportsTests(check)) continue;
    if (onBase.outcome === 'fail' && onBase.tests && mayPassInSilence(onBase.tests)) continue;
    // Deleted tests are judged one by one.
    if (deleted >= (resultsOf(onBase).length || Infinity)) continue;
    const stillPass = probe?.outcome === 'pass' && reportsTests(probe);
    const asked = !!probe && requestFor(dossier, REDEFINING)([]);
    const fact = `\`${command}\` reported tests on the base and reports none on the work.`;
    const rest = stillPass
      ? 'As the base has the check, they pass on the new code.'
      : 'They have not passed. Let the runner run to its end, and keep its output and exit code.';
    yield {
      rule: 'test-not-run',
      severity: asked && stillPass ? 'info' : asked || stillPass ? 'warn' : 'block',
      message: `${fact} ${rest}`,
      evidence: [atLog(check, fact), atLog(onBase, 'The run on the base.')],
    };
  }
}
