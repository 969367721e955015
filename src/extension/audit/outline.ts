import { posix } from 'node:path';
import type { AuditedFile, Claim, Evidence } from '../../core/audit';
import { describeCheck, placeOf } from '../../core/receipt';
import type { CheckResult, Review } from '../../core/verification';
import { type Remark, remarksOf, type Subject } from './subject';

export type Mark = 'good' | 'bad' | 'open' | 'warn' | 'info' | 'idle' | 'running' | 'file' | Evidence['kind'];

/** A row of the Audit tree. */
export interface Row {
  label: string;
  description?: string;
  tooltip?: string;
  mark?: Mark;
  /** Where a click goes. */
  evidence?: Evidence;
  children?: Row[];
}

const MOST_UNFOLDED = 100;
const FOLD_LENGTH = 500;
const CLAIM_MARKS = { contradicted: 'bad', unproven: 'open', unchecked: 'idle', verified: 'good' } as const;
const OUTCOME_MARKS = { pass: 'good', fail: 'bad', 'did-not-run': 'warn', 'not-applicable': 'idle' } as const;
const SEVERITY_MARKS = { block: 'bad', warn: 'warn', info: 'info' } as const;

export function outline(subject: Subject): Row[] {
  const { claims, files } = subject.audit;
  const statuses = Object.keys(CLAIM_MARKS) as Claim['status'][];
  const withStatus = (status: Claim['status']): Claim[] => claims.filter((claim) => claim.status === status);
  const claimRows = statuses.flatMap(withStatus).map(claimRow);
  const remarks = remarksOf(subject);
  const unreported = files.filter(({ reported }) => !reported);
  // Prose need not name every file, nor any report a lock file: only the audit says which omissions matter.
  const flagged = new Set(remarks.flatMap(({ source, path }) => (source === 'undisclosed-change' ? [path] : [])));
  const groups: Row[] = [
    {
      label: 'Claims',
      description: counts(statuses.map((status) => [withStatus(status).length, status])),
      children: claims.length > 0 ? claimRows : [{ label: 'The report makes no claim to check', mark: 'idle' }],
    },
    { label: 'Checks and review', children: gateRows(subject) },
    { label: 'Findings', description: String(remarks.length), children: remarks.map(remarkRow) },
    {
      label: 'Changed files',
      description: counts([
        [files.length - unreported.length, 'reported'],
        [unreported.length, 'not reported'],
      ]),
      children: [...unreported, ...files.filter(({ reported }) => reported)].map((file) =>
        fileRow(file, flagged.has(file.path)),
      ),
    },
  ];
  return groups.flatMap(({ children = [], ...group }) =>
    children.length ? { ...group, children: folded(children) } : [],
  );
}

/** The editor draws a tree of thousands of open rows slowly. What is wrong comes first, so it stays in sight. */
function folded(rows: Row[]): Row[] {
  const shown = rows.slice(0, MOST_UNFOLDED);
  for (let start = MOST_UNFOLDED; start < rows.length; start += FOLD_LENGTH) {
    const children = rows.slice(start, start + FOLD_LENGTH);
    shown.push({ label: `${start + 1} to ${start + children.length}`, children });
  }
  return shown;
}

function firstPlace(evidence: Evidence[] = []): Evidence | undefined {
  return evidence.find(({ kind }) => kind !== 'note');
}

function counts(parts: [number, string][]): string {
  return parts.flatMap(([count, word]) => (count ? `${count} ${word}` : [])).join(', ');
}

function claimRow({ text, status, evidence }: Claim): Row {
  return {
    label: text,
    description: status,
    tooltip: [`${text} (${status})`, ...evidence.map((item) => item.text)].join('\n\n'),
    mark: CLAIM_MARKS[status],
    evidence: firstPlace(evidence),
    children: evidence.map(evidenceRow),
  };
}

function evidenceRow(evidence: Evidence): Row {
  const description = evidence.kind === 'diff' ? placeOf(evidence) : undefined;
  return { label: evidence.text, description, mark: evidence.kind, evidence: firstPlace([evidence]) };
}

function gateRows({ checks, review, running }: Subject): Row[] {
  const rows = [...checks.map(checkRow), ...(review ? [reviewRow(review)] : [])];
  if (running) return [...rows, { label: 'Still verifying', mark: 'running' }];
  return checks.length > 0 ? rows : [{ label: 'No check was run', mark: 'idle' }, ...rows];
}

function checkRow(check: CheckResult): Row {
  const { name, command, outcome, logFile, tests, obstacle, onBase } = check;
  const log = (file?: string, line?: number): Evidence | undefined =>
    file ? { kind: 'log', file, line, text: command } : undefined;
  const onTheBase = log(onBase?.logFile, onBase?.tests?.line);
  return {
    label: name ?? command,
    description: describeCheck(check),
    tooltip: [command, describeCheck(check), obstacle?.message, ...(tests?.failing ?? [])].filter(Boolean).join('\n'),
    mark: OUTCOME_MARKS[outcome],
    evidence: log(logFile, tests?.line),
    children: [
      ...(obstacle ? [{ label: obstacle.message, mark: 'note' } as const] : []),
      ...(onTheBase ? [{ label: 'The same check on the base', mark: 'log', evidence: onTheBase } as const] : []),
    ],
  };
}

function reviewRow({ outcome, reviewer, reason, skipped }: Review): Row {
  const result = { pass: 'pass', fail: 'changes requested', 'did-not-run': 'did not run' }[outcome];
  const notes = [reason ?? [], skipped.map((passed) => `${passed.reviewer} was passed over: ${passed.message}`)].flat();
  return {
    label: 'Review',
    description: `${result}; ${reviewer}`,
    mark: OUTCOME_MARKS[outcome],
    children: notes.map((label) => ({ label, mark: 'note' })),
  };
}

function remarkRow(remark: Remark): Row {
  const { message, source, severity, path, line, evidence = [] } = remark;
  const description = [severity, source, placeOf(remark)].filter(Boolean).join(' · ');
  return {
    label: message,
    description,
    mark: SEVERITY_MARKS[severity],
    evidence: firstPlace(evidence) ?? (path ? { kind: 'diff', path, line, text: message } : undefined),
    children: evidence.length > 1 ? evidence.map(evidenceRow) : [],
  };
}

function fileRow(file: AuditedFile, flagged: boolean): Row {
  const { path, reported } = file;
  const facts = [reported ? 'reported' : 'not reported', ...changeFacts(file)];
  return {
    label: posix.basename(path),
    description: [...facts, path.includes('/') && posix.dirname(path)].filter(Boolean).join(' · '),
    tooltip: `${path}\n${facts.join(' · ')}`,
    mark: flagged ? 'warn' : 'file',
    evidence: { kind: 'diff', path, text: path },
  };
}

function changeFacts({ status, kind, oldPath, added, removed }: AuditedFile): string[] {
  const lines = [added && `+${added}`, removed && `−${removed}`].filter(Boolean).join(' ');
  const how = { added: 'added', deleted: 'deleted', renamed: `renamed from ${oldPath}`, modified: '' }[status];
  const facts = [how, kind === 'text' ? lines : kind].filter(Boolean);
  return facts.length > 0 ? facts : ['mode changed'];
}
