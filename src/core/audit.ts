export type Evidence = { text: string } & (
  | { kind: 'diff'; path: string; line?: number; side?: 'before' | 'after' }
  | { kind: 'log'; file: string; line?: number }
  | { kind: 'transcript'; file: string; line: number }
  | { kind: 'note' }
);

/** `unproven`: it was looked into, and the evidence does not settle it. `unchecked`: nothing here could check it. */
export const claimStatuses = ['verified', 'contradicted', 'unproven', 'unchecked'] as const;

export interface Claim {
  /** The report's words. */
  text: string;
  status: (typeof claimStatuses)[number];
  /** What was found, such as "src/tax.js changed". A tick stands for this. Absent when unchecked, and in older audits. */
  fact?: string;
  evidence: Evidence[];
  /** Exactly the words of the report's summary that the status is about. Absent for claims made in structured fields. */
  span?: { start: number; end: number };
}

export interface Finding {
  rule: string;
  severity: 'block' | 'warn' | 'info';
  /** A fact, never a motive. */
  message: string;
  path?: string;
  line?: number;
  /** The words of the report's summary that it is about. */
  span?: Claim['span'];
  /** Whether the report said so, where that matters. */
  disclosed?: boolean;
  evidence?: Evidence[];
}

export interface AuditedFile {
  path: string;
  oldPath?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  kind: 'text' | 'binary' | 'symlink' | 'submodule';
  added: number;
  removed: number;
  /** The report names this file. */
  reported: boolean;
}

export interface Audit {
  verdict: 'pass' | 'fail' | 'incomplete';
  claims: Claim[];
  findings: Finding[];
  files: AuditedFile[];
}

export interface DiffLine {
  /** Its number in the version that holds it. */
  line: number;
  text: string;
}

/** A changed file with its content. Only `text` files have lines and content. */
export interface FileChange extends Omit<AuditedFile, 'reported'> {
  /** Git's modes, `000000` on the side where the file is absent. */
  oldMode: string;
  mode: string;
  addedLines: DiffLine[];
  removedLines: DiffLine[];
  before: string;
  after: string;
  /** Where it leads, if it is a link now. */
  target?: string;
}

/** Whether two claims or findings are about some of the same words. */
export function overlaps({ span }: Pick<Claim, 'span'>, { span: other }: Pick<Claim, 'span'>): boolean {
  return !!span && !!other && span.start < other.end && other.start < span.end;
}
