import { isDocument, isTestPath } from '../code/file-kinds';
import type { Dossier } from '../dossier';
import { atLog, type Ruling } from '../ruling';
import { listing } from '../words';

const PROVES = /\b(?:regression|reproduc\w*|proves?|pins?|guards?|fails? (?:without|before|on))\b/;

/** The files of new tests that are said to prove a fix. */
export function testsSaidToProve({ prose, tests, own }: Dossier): string[] {
  const said = prose.sentences.filter(({ aside }) => !aside).map(({ words }) => words);
  const tellsOfTests = prose.statements.some(({ kind }) => kind === 'tests-added');
  const proves = said.some(
    (words) => (PROVES.test(words) && /test|coverage/.test(words)) || (tellsOfTests && /\bfix(?:e[sd])?\b/.test(words)),
  );
  if (!proves || own.every(({ path }) => isTestPath(path) || isDocument(path))) return [];
  // A file that holds the fix as well as its tests cannot be put on the base.
  return tests
    .filter(({ added, change }) => added.length > 0 && isTestPath(change.path))
    .map(({ change }) => change.path);
}

/** A test said to prove a fix that also passes without it. */
export function* hollowTest({ probes, tests }: Dossier): Generator<Ruling> {
  for (const probe of probes.filter(({ kind, outcome }) => kind === 'new-tests-on-base' && outcome === 'pass')) {
    for (const { added, change } of tests.filter(
      (file) => probe.paths.includes(file.change.path) && file.added.length > 0,
    )) {
      yield {
        rule: 'hollow-test',
        severity: 'warn',
        message: `New in ${change.path}, and passing on the base too, so no proof of the fix: ${listing(added.map(({ name }) => `"${name}"`))}.`,
        path: change.path,
        line: added[0]?.line,
        evidence: [atLog(probe, 'The new tests pass on the base.')],
      };
    }
  }
}
