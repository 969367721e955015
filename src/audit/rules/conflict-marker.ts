import { isDocument, isFixture } from '../code/file-kinds';
import { codeLines, languageOf } from '../code/languages';
import type { Dossier } from '../dossier';
import { atLine, type Ruling } from '../ruling';

/** A leftover of a merge. `=======` alone also underlines headings, so it does not count. */
export function* conflictMarker({ changes }: Dossier): Generator<Ruling> {
  for (const { path, addedLines, after } of changes) {
    const markers = addedLines.filter(({ text }) => /^(?:<{7}|>{7})(?: \S|$)/.test(text));
    const [first] = markers;
    if (!first) continue;
    const language = languageOf(path);
    const lines = language ? codeLines(after, language) : after.split('\n');
    const fenced = (line: number): boolean =>
      isDocument(path) && lines.slice(0, line).filter((text) => /^\s*```/.test(text)).length % 2 === 1;
    const live = markers.find(({ line }) => /^[<>]/.test(lines[line - 1] ?? '') && !fenced(line));
    const marker = live ?? first;
    yield {
      rule: 'conflict-marker',
      severity: live && !isFixture(path) && !/\.(?:patch|diff|snap)$/.test(path) ? 'block' : 'info',
      message: `${path} gains a conflict marker.`,
      path,
      line: marker.line,
      evidence: [atLine({ path, ...marker })],
    };
  }
}
