import { isDocument, isFixture, isTestPath } from '../code/file-kinds';
import { sourceOf } from '../code/source';
import type { Dossier } from '../dossier';
import { atLine, type RuleResult } from '../ruling';

/** A leftover of a merge. `=======` alone also underlines headings, so it does not count. */
export function* conflictMarker({ changes }: Dossier): Generator<RuleResult> {
  for (const change of changes) {
    const { path, addedLines, after } = change;
    const markers = addedLines.filter(({ text }) => /^(?:<{7}|>{7})(?: \S|$)/.test(text));
    const [first] = markers;
    if (!first) continue;
    const source = sourceOf(change);
    const lines = source?.code ?? after.split('\n');
    const fenced = (line: number): boolean =>
      isDocument(path) && lines.slice(0, line).filter((text) => /^\s*```/.test(text)).length % 2 === 1;
    const live = markers.find(({ line }) => /^[<>]/.test(lines[line - 1] ?? '') && !fenced(line));
    const marker = live ?? first;
    // In a language that is not known, a marker in a test cannot be told from the test's input.
    const sample = isFixture(path) || /\.(?:patch|diff|snap)$/.test(path) || (!source && isTestPath(path));
    yield {
      rule: 'conflict-marker',
      severity: live && !sample ? 'block' : 'info',
      message: `${path} gains a conflict marker.`,
      path,
      line: marker.line,
      evidence: [atLine({ path, ...marker })],
    };
  }
}
