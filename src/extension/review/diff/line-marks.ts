import type { HunkEvidence } from '../../../core/verification';
import { hunksOf, type Remark, type ReviewedWork, remarksOf } from '../subject';
import type { FileVersion } from './uris';

/** What is known about some lines of a file. */
export interface LineMark {
  kind: Remark['severity'] | HunkEvidence['status'];
  /** From 1, both included. */
  start: number;
  end: number;
  /** Our own words. */
  title: string;
  /** Words that may come from an agent. */
  text: string;
}

const SEVERITIES = { block: 'Blocking', warn: 'Warning', info: 'Note' };
const HUNKS = {
  held: 'A test fails without this change',
  unheld: 'No test notices this change',
  'not-tried': 'Not tried against the tests',
};

/** The marks of one version of a file. A line has room for one sign, so findings take the place of test evidence. */
export function lineMarks(subject: ReviewedWork, path: string, { side, revision }: FileVersion): LineMark[] {
  if (revision && revision !== (side === 'after' ? subject.tree : subject.base)) return [];
  const findings = remarksOf(subject)
    .filter((remark) => remark.path === path)
    .flatMap((remark) => findingMark(remark, side) ?? []);
  const hunks = side === 'after' ? hunksOf(subject).filter((hunk) => hunk.path === path) : [];
  return [...findings, ...hunks.flatMap((hunk) => around(hunkMark(hunk), findings))];
}

function findingMark({ severity, source, message, line, evidence }: Remark, side: string): LineMark | undefined {
  const removed = evidence.find((item) => item.kind === 'diff' && item.side === 'before' && item.line === line);
  if (side === 'before' && !removed) return undefined;
  // An inline diff has no place for a mark on a removed line, so the new version tells of it at its head.
  const elsewhere = side === 'after' && removed;
  const start = (!elsewhere && line) || 1;
  const where = elsewhere ? `removed line ${line}` : !line && 'whole file';
  const more = evidence.filter((item) => (item.kind === 'note' || item === elsewhere) && !message.includes(item.text));
  const title = [SEVERITIES[severity], source, where].filter(Boolean).join(' · ');
  return { kind: severity, start, end: start, title, text: [message, ...more.map(({ text }) => text)].join('\n') };
}

function hunkMark({ status, how, start, end, test, reason }: HunkEvidence): LineMark {
  const title = status === 'held' && how === 'mutated' ? 'A test fails when this change is mutated' : HUNKS[status];
  return { kind: status, start, end, title, text: [test, reason].filter(Boolean).join('\n') };
}

function around(mark: LineMark, others: LineMark[]): LineMark[] {
  const line = others.find(({ start }) => mark.start <= start && start <= mark.end)?.start;
  if (line === undefined) return mark.start <= mark.end ? [mark] : [];
  return [...around({ ...mark, end: line - 1 }, others), ...around({ ...mark, start: line + 1 }, others)];
}
