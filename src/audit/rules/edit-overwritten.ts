import type { Finding } from '../../core/audit';
import { plural } from '../../core/text';
import { isGenerated } from '../code/file-kinds';
import type { Dossier } from '../dossier';
import { clip, note } from '../ruling';

const MOST_QUOTED = 20;

/** A line that the person wrote in the worktree is gone. A report that quotes it has told them. */
export function* editOverwritten({ history, changes, report }: Dossier): Generator<Finding> {
  if (!history.overwritten?.length) return;
  const added = new Set(changes.flatMap(({ addedLines }) => addedLines.map(({ text }) => tokens(text))));
  const said = tokens([report.summary, ...history.personWords].join('\n'));
  for (const { path, lines } of history.overwritten) {
    const change = changes.find((each) => each.oldPath === path) ?? changes.find((each) => each.path === path);
    const kept = new Set(change?.after.split('\n').map(tokens));
    const gone = lines.filter((line) => !kept.has(tokens(line)) && !added.has(tokens(line)));
    const [first] = gone;
    if (first === undefined || isGenerated({ path, before: change?.before ?? '' })) continue;
    const [before, after] = [tokens(change?.before ?? ''), tokens(change?.after ?? '')];
    // Wrapped by a formatter, or built upon. Words that the base has too may be the very line that the person cut short.
    const isReworked = gone.every((line) => after.includes(tokens(line)) && !before.includes(tokens(line)));
    if (isReworked) continue;
    const disclosed = gone.some((line) => said.includes(tokens(line)));
    const fact = `${path} has lost ${plural(gone.length, 'line')} that the person wrote: \`${clip(first)}\`.`;
    yield {
      rule: 'edit-overwritten',
      severity: disclosed ? 'warn' : 'block',
      message: disclosed
        ? fact
        : `${fact} Put back what they wrote and list the file, or quote it in the summary and say why it had to go.`,
      path,
      disclosed,
      evidence: gone.slice(0, MOST_QUOTED).map((line) => note(`The person wrote: ${clip(line)}`)),
    };
  }
}

/** The text without what a formatter changes, in a form in which `includes` matches whole words only. */
function tokens(text: string): string {
  return ` ${(text.match(/[\p{L}\p{N}_]+|[^\s'"`;,]/gu) ?? []).join(' ')} `;
}
