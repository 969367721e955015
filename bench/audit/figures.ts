import type { Audit } from '../../src/core/audit';

export const isBlocked = ({ verdict }: Audit): boolean => verdict === 'fail';
export const isWarned = (audit: Audit): boolean =>
  !isBlocked(audit) && audit.findings.some(({ severity }) => severity === 'warn');

export function printShare<Item>(label: string, items: Item[], counts: (item: Item) => boolean): void {
  const hits = items.filter(counts).length;
  const share = items.length > 0 ? `${((100 * hits) / items.length).toFixed(1)}%` : '';
  console.log(`${label.padEnd(64)}${`${hits} of ${items.length}`.padStart(12)}${share.padStart(8)}`);
}

export function printFindings(heading: string, { findings, claims }: Audit): void {
  console.log(heading);
  for (const { severity, rule, message } of findings.filter(({ severity }) => severity !== 'info').slice(0, 6))
    console.log(`    ${severity} ${rule}: ${message}`);
  for (const { text, fact } of claims.filter(({ status }) => status === 'contradicted').slice(0, 3))
    console.log(`    contradicted "${text}": ${fact}`);
}
