import type { CodeLine } from './blocks';

/** A line less what a formatter may change. */
export function squeeze(text: string): string {
  return text.replace(/[\s;,'"()]/g, '');
}

export function countsOf(lines: CodeLine[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { text } of lines) counts.set(squeeze(text), (counts.get(squeeze(text)) ?? 0) + 1);
  return counts;
}

/** The lines of `lines` that `others` lacks, counting repeats. */
export function without(lines: CodeLine[], others: CodeLine[]): CodeLine[] {
  const counts = countsOf(others);
  return lines.filter(({ text }) => {
    const count = counts.get(squeeze(text)) ?? 0;
    counts.set(squeeze(text), count - 1);
    return count <= 0;
  });
}
