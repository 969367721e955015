import type { Evidence } from '../../../core/audit';
import { placeOf } from '../../../core/receipt';
import { inert } from '../../../core/text';
import { sentenceOf } from '../../prose';
import type { Proof } from './messages';

export function proofOf(evidence: Evidence): Proof {
  // A line of a diff is code, backticks and all.
  const text = evidence.kind === 'diff' && evidence.line ? [inert(evidence.text)] : sentenceOf(evidence.text);
  return { text, link: evidence.kind === 'note' ? undefined : linkTo(evidence) };
}

export function linkTo(evidence: Evidence, label?: string): NonNullable<Proof['link']> {
  const place =
    evidence.kind === 'diff' && `${inert(placeOf(evidence))}${evidence.side === 'before' ? ' (before)' : ''}`;
  return {
    label: label ?? (place || (evidence.kind === 'log' ? 'Output' : 'Transcript')),
    evidence: { ...evidence, text: '' },
  };
}
