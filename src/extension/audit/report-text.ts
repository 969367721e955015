import type { Claim } from '../../core/audit';
import { oneLine } from '../../core/text';
import { type Subject, staleness, titleOf, verdictOf } from './subject';

export interface ReportText {
  text: string;
  /** Where our own heading ends and the agent's words begin. */
  headingEnd: number;
  marks: { start: number; end: number; claim: Claim }[];
}

/** The report as the agent wrote it, then the claims of its structured fields, each with its place in that text. */
export function reportText(subject: Subject): ReportText {
  const { report, audit } = subject;
  const heading = [`${oneLine(titleOf(subject))}: ${verdictOf(subject)}`, staleness(subject)]
    .filter(Boolean)
    .join('\n');
  const offset = heading.length + 2;
  // One character for another, so that the claims' offsets hold.
  let text = `${heading}\n\n${report.summary.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, ' ')}\n`;
  const marks = audit.claims.flatMap((claim) =>
    claim.span ? { start: offset + claim.span.start, end: offset + claim.span.end, claim } : [],
  );
  const structured = audit.claims.filter(({ span }) => !span);
  if (structured.length > 0) text += '\nThe report also states:\n';
  for (const claim of structured) {
    const start = text.length + 2;
    text += `- ${oneLine(claim.text, 500)}\n`;
    marks.push({ start, end: text.length - 1, claim });
  }
  return { text, headingEnd: heading.length, marks };
}
