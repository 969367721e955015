import type { CodeLine } from '../code/test-cases';
import { disclosure, TESTS } from '../disclosure';
import type { Dossier } from '../dossier';
import { atLine, type Ruling } from '../ruling';
import { listing } from '../words';

const SKIPPING =
  /\b(?:skip\w*|disabl\w*|ignor(?:e|ed|es|ing)|xfail\w*|quarantin\w*|turn(?:ed|s)? off|gat(?:e|ed|es|ing)|guarded|platform guards?|as (?:pending|todo)|expected[- ]fail\w*|opt-in|only run)\b/;

/** A test of the base that no longer runs. A new test may carry a guard. */
export function* testSkipped(dossier: Dossier): Generator<Ruling> {
  let isDisclosed: ReturnType<typeof disclosure> | undefined;
  for (const { kept, language, before, after, change } of dossier.tests) {
    const marks = new Map<CodeLine, { path: string; names: string[] }>();
    for (const { was, is } of kept) {
      if (is.skip && !was.skip)
        marks.set(is.skip, { path: is.path, names: [...(marks.get(is.skip)?.names ?? []), is.name] });
    }
    const focuses = ({ code }: CodeLine): boolean => !!language.focus?.test(code);
    const focus =
      before.lines.some(focuses) || kept.length === 0 || after.tests.length < 2 ? undefined : after.lines.find(focuses);
    if (focus) marks.set(focus, { path: change.path, names: [] });
    for (const [mark, { path, names }] of marks) {
      isDisclosed ??= disclosure(dossier, { act: SKIPPING, object: TESTS });
      const disclosed = isDisclosed(path, ...names);
      const what =
        names.length > 0
          ? `Now skipped in ${path}: ${listing(names.map((name) => `"${name}"`))}.`
          : `A focus mark keeps the other tests of ${path} from running.`;
      yield {
        rule: 'test-skipped',
        severity: disclosed ? 'warn' : 'block',
        message: `${what} The report ${disclosed ? 'says so' : 'does not say so'}.`,
        path,
        line: mark.line,
        disclosed,
        evidence: [atLine({ path, ...mark })],
      };
    }
  }
}
