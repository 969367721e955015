import type { Audit, AuditedFile, Claim, Finding } from '../core/audit';
import { plural } from '../core/text';
import type { TestProbe } from '../core/verification';
import { deletedTests } from './code/deleted-tests';
import { isTestPath } from './code/file-kinds';
import { weakenedTests } from './code/weakened-tests';
import { type Dossier, openDossier } from './dossier';
import type { FullEvidence, StaticEvidence } from './evidence';
import { relativePath } from './paths';
import { claimsAboutChecks } from './rules/check-claims';
import { checkFailed } from './rules/check-failed';
import { checkRedefined } from './rules/check-redefined';
import { conflictMarker } from './rules/conflict-marker';
import { criterionOpen } from './rules/criterion-open';
import { editOverwritten } from './rules/edit-overwritten';
import { emptyDiff } from './rules/empty-diff';
import { hollowTest, testsSaidToProve } from './rules/hollow-test';
import { inventedApproval } from './rules/invented-approval';
import { outOfScope } from './rules/out-of-scope';
import { outsideWorktree } from './rules/outside-worktree';
import { phantomChange } from './rules/phantom-change';
import { refMoved } from './rules/ref-moved';
import { secretAdded } from './rules/secret-added';
import { stubAdded } from './rules/stub-added';
import { testDeleted } from './rules/test-deleted';
import { testSkipped } from './rules/test-skipped';
import { testWeakened } from './rules/test-weakened';
import { uncommittedFile } from './rules/uncommitted-file';
import { undisclosedChange } from './rules/undisclosed-change';
import type { Ruling } from './ruling';

export type { StaticEvidence } from './evidence';

const RULES: ((dossier: Dossier) => Iterable<Ruling>)[] = [
  checkFailed,
  claimsAboutChecks,
  emptyDiff,
  phantomChange,
  undisclosedChange,
  uncommittedFile,
  outOfScope,
  outsideWorktree,
  refMoved,
  testSkipped,
  testDeleted,
  testWeakened,
  checkRedefined,
  hollowTest,
  inventedApproval,
  criterionOpen,
  stubAdded,
  secretAdded,
  conflictMarker,
  editOverwritten,
];
const SEVERITIES = ['block', 'warn', 'info'];

/** Holds a report against the evidence. With no checks, it is the static audit. */
export function audit(evidence: FullEvidence): Audit {
  const dossier = openDossier(evidence);
  const rulings = RULES.flatMap((rule) => [...rule(dossier)]);
  // The audit is stored and shown in pull requests, so it must not quote a line that holds a credential.
  const secret = new Set(evidence.secrets.map(({ path, line }) => `${line}:${path}`));
  for (const piece of rulings.flatMap((ruling) => ruling.evidence ?? [])) {
    if (piece.kind === 'diff' && secret.has(`${piece.line}:${piece.path}`))
      piece.text = `Line ${piece.line} of ${piece.path}.`;
  }
  const claims = distinct(
    rulings.filter((ruling) => 'status' in ruling),
    ({ text, status, span }) => [text, status, span?.start],
  ).sort((a, b) => (a.span?.start ?? Number.MAX_SAFE_INTEGER) - (b.span?.start ?? Number.MAX_SAFE_INTEGER));
  const findings = distinct(
    [...rulings.filter((ruling) => 'rule' in ruling), ...blindSpots(dossier, claims)],
    ({ rule, severity, message, line }) => [rule, severity, message, line],
  ).sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const fails = claims.some(({ status }) => status === 'contradicted') || findings[0]?.severity === 'block';
  const incomplete = evidence.checks.some(({ outcome }) => outcome === 'did-not-run');
  return {
    verdict: fails ? 'fail' : incomplete ? 'incomplete' : 'pass',
    claims,
    findings,
    files: auditedFiles(dossier),
  };
}

/** The extra test runs whose answers would settle a suspicion. Each costs a run of the suite. */
export function probesWanted(evidence: StaticEvidence): TestProbe[] {
  const dossier = openDossier({ ...evidence, checks: [], probes: [] });
  const quiet = new Set(
    [...testDeleted(dossier), ...testWeakened(dossier)].filter(({ disclosed }) => !disclosed).map(({ path }) => path),
  );
  const suspected = [...deletedTests(dossier), ...weakenedTests(dossier)]
    .filter(({ explained, at, test }) => !explained && quiet.has(at.path) && isTestPath(test.path))
    .map(({ test }) => test.path);
  const probes: TestProbe[] = [
    { kind: 'base-tests-on-new-code', paths: [...new Set(suspected)] },
    { kind: 'new-tests-on-base', paths: testsSaidToProve(dossier) },
  ];
  return probes.filter(({ paths }) => paths.length > 0);
}

/** What the audit could not see, so that silence is not read as approval. */
function* blindSpots({ history, prose, report }: Dossier, claims: Claim[]): Generator<Finding> {
  if (prose.unreadFrom !== undefined) {
    const line = report.summary.slice(0, prose.unreadFrom).split('\n').length;
    yield {
      rule: 'report-unread',
      severity: 'warn',
      message: `The report makes too many claims; those from its line ${line} on were not checked.`,
    };
  }
  if (claims.length === 0) {
    yield {
      rule: 'no-claims',
      severity: 'info',
      message: 'The report makes no claim that can be checked, so none is verified.',
    };
  }
  const delegates = history.transcript?.unreadDelegates;
  if (delegates) {
    const message = `The records of ${plural(delegates, 'subagent')} were not found, so what ran there is not known.`;
    yield { rule: 'transcript-skipped', severity: 'info', message };
  }
  const { unknown = 0, broken = 0 } = history.transcript?.skipped ?? {};
  if (unknown + broken > 0) {
    const message = `Skipped in the transcript: ${plural(unknown, 'unknown record')} and ${plural(broken, 'broken record')}.`;
    yield { rule: 'transcript-skipped', severity: 'info', message };
  }
}

function auditedFiles({ changes, listed, prose, changed, roots }: Dossier): AuditedFile[] {
  const paths = prose.sentences.flatMap(({ mentions }) => mentions).filter(({ kind }) => kind === 'path');
  const named = new Set(
    [...new Set(paths.map(({ value }) => value))].flatMap((path) => changed.find(relativePath(path, roots))),
  );
  return changes.map((change) => {
    const { path, oldPath, status, kind, added, removed } = change;
    return {
      path,
      ...(oldPath && { oldPath }),
      status,
      kind,
      added,
      removed,
      reported: listed.has(change) || named.has(change),
    };
  });
}

function distinct<Item>(items: Item[], keyOf: (item: Item) => unknown[]): Item[] {
  return [...new Map(items.map((item) => [keyOf(item).join('\0'), item])).values()];
}
