import type { Audit, Claim, Finding } from '../core/audit';
import { scopeMatcher } from '../core/scope';
import type { TestProbe } from '../core/verification';
import type { FullEvidence, StaticEvidence } from './evidence';

export type { StaticEvidence } from './evidence';

/** Holds a report against the evidence. With no checks, it is the static audit. */
export function audit({ contract, report, history, changes, checks }: FullEvidence): Audit {
  const claims: Claim[] = [];
  const findings: Finding[] = [];
  const block = (rule: string, message: string, path?: string): number =>
    findings.push({ rule, severity: 'block', message, path });
  const listed = new Set(report.files);
  const allowed = scopeMatcher(contract.scope);
  for (const check of checks) if (check.outcome === 'fail') block('check-failed', `\`${check.command}\` fails.`);
  for (const path of listed) {
    const changed = changes.some((change) => change.path === path || change.oldPath === path);
    claims.push({ text: `Changed ${path}`, status: changed ? 'verified' : 'contradicted', evidence: [] });
    if (!changed) block('phantom-change', `The report lists ${path}, which the diff does not change.`, path);
  }
  if (changes.length === 0 && listed.size > 0) block('empty-diff', 'The report claims changes, and the diff is empty.');
  for (const { path } of changes.filter(({ path }) => !history.personEdits.includes(path))) {
    if (report.files && !listed.has(path)) block('undisclosed-change', `${path} changed and is not listed.`, path);
    if (contract.mode === 'brainstorm' || !allowed(path)) block('out-of-scope', `${path} is out of scope.`, path);
  }
  const incomplete = checks.some(({ outcome }) => outcome === 'did-not-run');
  return {
    verdict: findings.length > 0 ? 'fail' : incomplete ? 'incomplete' : 'pass',
    claims,
    findings,
    files: changes.map(({ path, oldPath, status, kind, added, removed }) => ({
      path,
      oldPath,
      status,
      kind,
      added,
      removed,
      reported: listed.has(path),
    })),
  };
}

/** The extra test runs whose answers would settle a suspicion. */
export function probesWanted(_evidence: StaticEvidence): TestProbe[] {
  return [];
}
