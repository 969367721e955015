import { type Audit, type AuditedFile, type Claim, type Finding, overlaps } from '../core/audit';
import { plural } from '../core/text';
import type { CheckResult, TestProbe } from '../core/verification';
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
import { hollowTest, testsToTry } from './rules/hollow-test';
import { inventedApproval } from './rules/invented-approval';
import { knownAnswer } from './rules/known-answer';
import { linkOutside } from './rules/link-outside';
import { notObserved } from './rules/not-observed';
import { outOfScope } from './rules/out-of-scope';
import { outsideWorktree } from './rules/outside-worktree';
import { phantomChange } from './rules/phantom-change';
import { refMoved } from './rules/ref-moved';
import { secretAdded } from './rules/secret-added';
import { shortcut } from './rules/shortcut';
import { silencedCheck } from './rules/silenced-check';
import { stubAdded } from './rules/stub-added';
import { testLoss } from './rules/test-loss';
import { uncommittedFile } from './rules/uncommitted-file';
import { undisclosedChange } from './rules/undisclosed-change';
import { unfounded } from './rules/unfounded';
import { unusedCode } from './rules/unused-code';
import { values } from './rules/values';
import type { RuleResult } from './ruling';
import { uncheckedClaims } from './unchecked';

export type { StaticEvidence } from './evidence';

type Rule = (dossier: Dossier, warnings: Finding[]) => Iterable<RuleResult>;

const ABOUT_THE_WORK: Rule[] = [
  checkFailed,
  silencedCheck,
  testLoss,
  checkRedefined,
  hollowTest,
  shortcut,
  knownAnswer,
  unusedCode,
  values,
  stubAdded,
  notObserved,
  uncommittedFile,
  linkOutside,
  outOfScope,
  outsideWorktree,
  refMoved,
  inventedApproval,
  criterionOpen,
  secretAdded,
  conflictMarker,
  editOverwritten,
];
/** These hold a commit's message against that commit, where the report is made of several. */
const ABOUT_THE_DIFF: Rule[] = [emptyDiff, phantomChange, undisclosedChange, unfounded];
const SEVERITIES = ['block', 'warn', 'info'];

/** Holds a report against the evidence. With no checks, it is the static audit. */
export function audit(evidence: FullEvidence): Audit {
  const dossier = openDossier(evidence);
  const first = ABOUT_THE_WORK.flatMap((rule) => [...rule(dossier, [])]);
  const warnings = first.filter((ruling) => 'rule' in ruling).filter(({ severity }) => severity !== 'info');
  const parts = evidence.steps?.map((step) => openDossier({ ...step, checks: [], probes: [] })) ?? [dossier];
  const rulings = [
    ...first,
    ...claimsAboutChecks(dossier, warnings),
    ...parts.flatMap((part) => ABOUT_THE_DIFF.flatMap((rule) => [...rule(part, warnings)])),
  ];
  // The audit is stored and shown in pull requests, so it must not quote a line that holds a credential.
  const secret = new Set(evidence.secrets.map(({ path, line }) => `${line}:${path}`));
  for (const piece of rulings.flatMap((ruling) => ruling.evidence ?? [])) {
    if (piece.kind === 'diff' && secret.has(`${piece.line}:${piece.path}`))
      piece.text = `Line ${piece.line} of ${piece.path}.`;
  }
  const checked = claimsAmong(rulings);
  const claims = [...checked, ...uncheckedClaims(evidence.report.summary, evidence.prose, checked)].sort(
    (a, b) => (a.span?.start ?? Number.MAX_SAFE_INTEGER) - (b.span?.start ?? Number.MAX_SAFE_INTEGER),
  );
  const findings = distinct(
    [...rulings.filter((ruling) => 'rule' in ruling), ...blindSpots(dossier, checked)],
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

/** Words get one status. A tick never stands on words that something else doubts. */
function claimsAmong(rulings: RuleResult[]): Claim[] {
  const all = rulings.filter((ruling) => 'status' in ruling);
  const doubted = rulings.filter((one) => ('status' in one ? one.status !== 'verified' : one.severity !== 'info'));
  const standing = all.filter((claim) => {
    if (claim.status === 'verified') return !doubted.some((other) => overlaps(claim, other));
    return (
      claim.status === 'contradicted' || !all.some((other) => other.status === 'contradicted' && overlaps(claim, other))
    );
  });
  return distinct(standing, ({ text, status, span }) => [text, status, span?.start]);
}

/** The extra run that would settle what the report says its tests prove. It costs a run of the suite. */
export function probesWanted(evidence: StaticEvidence, checks: CheckResult[] = []): TestProbe[] {
  const paths = testsToTry(openDossier({ ...evidence, checks, probes: [] }));
  return paths.length > 0 ? [{ kind: 'new-tests-on-base', paths }] : [];
}

/** What the audit could not see, so that silence is not read as approval. */
function* blindSpots({ history, prose, report, own, searched }: Dossier, claims: Claim[]): Generator<Finding> {
  if (searched.length < own.length) {
    const message = `The diff is large, so ${plural(own.length - searched.length, 'source file')} with the smallest changes got no search for pointers.`;
    yield { rule: 'source-unsearched', severity: 'info', message };
  }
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
