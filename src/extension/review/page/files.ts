import type { AuditedFile } from '../../../core/audit';
import { inert, plural } from '../../../core/text';
import type { HunkEvidence } from '../../../core/verification';
import { hunksOf, type Remark, type ReviewedWork, remarksOf } from '../subject';
import type { ShownFile } from './messages';

/** Least proven first. A file about which nothing is known comes just before those that tests hold. */
const ORDER = ['block', 'warn', 'unheld', 'not-tried', undefined, 'held'] as const;

type FileProof = NonNullable<ShownFile['standing']> & { rank: (typeof ORDER)[number] };

export function leastProvenFirst(subject: ReviewedWork): (Omit<AuditedFile, 'reported'> & { standing?: FileProof })[] {
  const [remarks, hunks] = [byPath(remarksOf(subject)), byPath(hunksOf(subject))];
  return (subject.whole ?? subject.audit).files
    .map((file) => ({ ...file, standing: standingOf(remarks.get(file.path) ?? [], hunks.get(file.path) ?? []) }))
    .sort((a, b) => ORDER.indexOf(a.standing?.rank) - ORDER.indexOf(b.standing?.rank));
}

export function filesOf(subject: ReviewedWork): ShownFile[] {
  return leastProvenFirst(subject).map(({ path, oldPath, status, kind, added, removed, standing }) => {
    const how = { added: 'added', deleted: 'deleted', renamed: `renamed from ${oldPath}`, modified: '' }[status];
    const change = [how, kind !== 'text' && kind].filter(Boolean).join(', ') || (added + removed ? '' : 'mode changed');
    return { path, shown: inert(path), change: inert(change), added, removed, standing };
  });
}

function standingOf(remarks: Remark[], hunks: HunkEvidence[]): FileProof | undefined {
  for (const [rank, tone, noun] of [
    ['block', 'bad', 'problem'],
    ['warn', 'warn', 'warning'],
  ] as const) {
    const found = remarks.filter(({ severity }) => severity === rank);
    if (found.length > 0) return { rank, tone, text: plural(found.length, noun) };
  }
  const unheld = hunks.filter(({ status }) => status === 'unheld');
  if (unheld.length > 0)
    return { rank: 'unheld', tone: 'warn', text: plural(unheld.length, 'untested change'), line: unheld[0]?.start };
  const held = hunks.filter(({ status }) => status === 'held').length;
  if (held < hunks.length)
    return { rank: 'not-tried', tone: 'idle', text: held > 0 ? `${held} of ${hunks.length} tested` : 'not tried' };
  return held > 0 ? { rank: 'held', tone: 'good', text: 'tested' } : undefined;
}

function byPath<Item extends { path?: string }>(items: Item[]): Map<string | undefined, Item[]> {
  const groups = new Map<string | undefined, Item[]>();
  for (const item of items) groups.set(item.path, [...(groups.get(item.path) ?? []), item]);
  return groups;
}
