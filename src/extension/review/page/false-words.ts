import { type Audit, type Claim, type Finding, overlaps } from '../../../core/audit';

/** Claims that overlap are one thing that the report got wrong. The widest comes first. */
export function falseWords({ claims }: Audit): [Claim, ...Claim[]][] {
  const groups: [Claim, ...Claim[]][] = [];
  const untrue = claims.filter(({ status }) => status === 'contradicted');
  for (const claim of untrue.toSorted((a, b) => b.text.length - a.text.length)) {
    const group = groups.find(([first]) => overlaps(first, claim));
    if (group) group.push(claim);
    else groups.push([claim]);
  }
  return groups.sort(([a], [b]) => untrue.indexOf(a) - untrue.indexOf(b));
}

/** The audit's finding that only says again that this claim is false. */
export function restates(finding: Pick<Finding, 'severity' | 'span' | 'evidence'>, claim: Claim): boolean {
  const { severity, span, evidence = [] } = finding;
  const sameEvidence = evidence.length > 0 && JSON.stringify(evidence) === JSON.stringify(claim.evidence);
  return severity === 'block' && claim.status === 'contradicted' && span?.start === claim.span?.start && sameEvidence;
}
