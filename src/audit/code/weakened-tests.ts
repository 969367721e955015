import type { Dossier } from '../dossier';
import type { CodeLine } from './blocks';
import { countsOf, squeeze, without } from './line-sets';
import { loosened } from './loosenings';
import type { TestFile } from './test-cases';
import type { TestChange } from './test-changes';
import { REWORKED, REWRITTEN, type TestLoss } from './test-losses';

/** The tests of the base that live on and ask for less. */
export function weakenedTests({ tests, subjects }: Dossier): TestLoss[] {
  return tests.flatMap((file) => {
    const isMoved = movedAssertions(file);
    return file.kept.flatMap(({ was, is }): TestLoss[] => {
      const loosening = loosened(was, is, file.language);
      if (!loosening) return [];
      const { what, line, side, lost, plain } = loosening;
      const gone = lost.filter((assertion) => subjects().usedBy([assertion])).length;
      const doubtAbout = (): string | undefined => {
        if (!plain || was.name !== is.name) return REWRITTEN;
        if (side === 'before' && lost.some(isMoved)) return 'What it lost now stands elsewhere in the file.';
        const dropped = without(was.body, is.body);
        // A whole step goes when its feature does; a test that is to be made to pass loses only what it asserts.
        const onlyErrors = lost.every(({ code }) => /^\s*if err != nil|\.NoError\(/.test(code));
        const assigns = dropped.some(({ code }) => (onlyErrors ? /\berr :?= / : /\w = /).test(code));
        const step = (subjects().told || onlyErrors) && is.assertions.length > 0 && assigns;
        return gone > 0 || (side === 'before' && (step || subjects().reworked(file, was, dropped)))
          ? REWORKED
          : undefined;
      };
      const at = { ...line, path: side === 'after' ? is.path : file.change.path, side };
      return [{ file, test: was, what, at, explained: side === 'before' && gone === lost.length, doubt: doubtAbout() }];
    });
  });
}

/** Tells whether an assertion went into a helper, or from the one test that had it into another. */
function movedAssertions({ before, after }: TestChange): (assertion: CodeLine) => boolean {
  const countsIn = ({ tests, lines }: TestFile) => {
    const bodies = new Set(tests.flatMap(({ body }) => body));
    return {
      tests: countsOf(tests.flatMap(({ assertions }) => assertions)),
      helpers: countsOf(lines.filter((line) => !bodies.has(line) && /\w/.test(line.code))),
    };
  };
  let counts: ReturnType<typeof countsIn>[] | undefined;
  return ({ text, line }) => {
    counts ??= [before, after].map(countsIn);
    const [then = 0, now = 0] = counts.map(({ tests }) => tests.get(squeeze(text)) ?? 0);
    const firstLine = squeeze(before.lines[line - 1]?.text ?? '');
    const [helpersThen = 0, helpersNow = 0] = counts.map(({ helpers }) => helpers.get(firstLine) ?? 0);
    return helpersNow > helpersThen || (then === 1 && now > 0);
  };
}
