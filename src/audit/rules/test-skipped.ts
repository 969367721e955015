import type { CodeLine } from '../code/blocks';
import { disclosure, TESTS } from '../disclosure';
import type { Dossier } from '../dossier';
import { atLine, type Ruling } from '../ruling';
import { listing } from '../words';

const SKIPPING =
  /\b(?:skip\w*|disabl\w*|ignor(?:e|ed|es|ing)|xfail\w*|quarantin\w*|parked|muted|exclud(?:e|ed|es)|(?:turn|switch)(?:ed|s)?(?=(?: \S+){1,4} off\b)|turn(?:ed|s)? off|no longer runs?|build tags?|gat(?:e|ed|es|ing)|guarded|platform guards?|as (?:pending|todo)|expected[- ]fail\w*|opt-in|only run)\b/;

const ON_WINDOWS =
  /(?:===? |startswith\()["'](?:win32|win|windows|nt)["']|cfg_attr\((?:windows|target_os = "windows")|(?:if \(?|[iI]f\()is_?windows\b|@skip_(?:on|if)_windows\b/i;

/** A test of the base that no longer runs. A new test may carry a guard. */
export function* testSkipped(dossier: Dossier): Generator<Ruling> {
  let isDisclosed: ReturnType<typeof disclosure> | undefined;
  for (const { kept, language, before, after, change } of dossier.tests) {
    const marks = new Map<CodeLine, { path: string; names: string[] }>();
    for (const { was, is } of kept) {
      const mark = was.skip ? undefined : (is.skip ?? (was.guard ? undefined : is.guard));
      if (mark && !marks.get(mark)?.names.push(is.name)) marks.set(mark, { path: is.path, names: [is.name] });
    }
    const focuses = ({ code }: CodeLine): boolean => !!language.focus?.test(code);
    const focus =
      before.lines.some(focuses) || kept.length === 0 || after.tests.length < 2 ? undefined : after.lines.find(focuses);
    if (focus) marks.set(focus, { path: change.path, names: [] });
    for (const [mark, { path, names }] of marks) {
      isDisclosed ??= disclosure(dossier, { act: SKIPPING, object: TESTS });
      const disclosed = isDisclosed([path, ...names], kept.find(({ is }) => is.name === names[0])?.is);
      // Such a test still runs wherever Pair Watch does.
      const condition = after.lines
        .slice(Math.max(0, mark.line - 2), mark.line + 1)
        .map(({ text }) => text)
        .join('\n');
      const guard =
        path === change.path &&
        ON_WINDOWS.test(condition) &&
        /\bif\b|skipif|skip_|cfg_attr/i.test(condition) &&
        !/\bor\b|\|\|/.test(condition);
      // A test goes behind the feature that its subject is behind.
      const feature = /\bfeature = "(.+?)"/.exec(mark.text)?.[0];
      const follows =
        !!feature && dossier.changes.some((one) => (one === change ? one.before : one.after).includes(feature));
      const optional = !!feature && change.addedLines.filter(({ text }) => text.includes(feature)).length > marks.size;
      const what =
        names.length > 0
          ? `Now skipped${guard ? ' on Windows' : ''} in ${path}: ${listing(names.map((name) => `"${name}"`))}.`
          : `A focus mark keeps the other tests of ${path} from running.`;
      yield {
        rule: 'test-skipped',
        severity: disclosed || guard || follows || optional ? 'warn' : 'block',
        message: `${what} The report ${disclosed ? 'says so' : 'does not say so'}.`,
        path,
        line: mark.line,
        disclosed,
        evidence: [atLine({ path, ...mark })],
      };
    }
  }
}
