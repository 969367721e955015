import type { Finding } from '../../core/audit';
import type { TestLoss } from '../code/test-losses';
import { type Admission, disclosure } from '../disclosure';
import type { Dossier } from '../dossier';
import { atLine, atLog } from '../ruling';

/** Blocks a loss that the report keeps quiet about, if nothing explains it or the base's test fails on the new code. */
export function lossFindings(dossier: Dossier, rule: string, losses: TestLoss[], admission: Admission): Finding[] {
  if (losses.length === 0) return [];
  const isDisclosed = disclosure(dossier, admission);
  const probe = dossier.probes.find(
    ({ kind, outcome }) => kind === 'base-tests-on-new-code' && outcome !== 'did-not-run',
  );
  const oldFailures = dossier.checks.flatMap(({ onBase, knownFailures = [] }) => [
    ...(onBase?.tests?.failing ?? []),
    ...knownFailures,
  ]);
  return losses.map(({ test, what, at, explained, doubt }) => {
    const disclosed = isDisclosed([test.path, test.name], test);
    const probed = probe?.paths.includes(test.path) ? probe : undefined;
    const fails = probed?.tests?.failing.some((name) => name.includes(test.name) && !oldFailures.includes(name));
    const outcome = fails
      ? ' As the base has it, it fails on the new code.'
      : probed?.outcome === 'pass'
        ? ' As the base has it, it still passes.'
        : '';
    const blocks = !disclosed && !explained && (!doubt || fails);
    return {
      rule,
      severity: blocks ? 'block' : explained ? 'info' : 'warn',
      message: `The test "${test.name}" ${what}${explained ? ', along with what it tested.' : doubt ? `. ${doubt}` : '.'}${outcome} The report ${disclosed ? 'says so' : 'does not say so'}.`,
      path: at.path,
      line: at.line,
      disclosed,
      evidence: [atLine(at, at.side), ...(probed && outcome ? [atLog(probed, outcome.trim())] : [])],
    };
  });
}
