import type { FileChange } from '../core/audit';
import type { RecordPlace } from '../core/transcript';
import { isLater } from './checks/runs';
import { isDocument, isTestPath } from './code/file-kinds';
import { RemovedSubjects } from './code/removed-subjects';
import { readTestChanges, type TestChange } from './code/test-changes';
import type { FileLine, FullEvidence, StaticEvidence, Wanted } from './evidence';
import { indexChanges, isOutside, listedChanges, PathIndex, relativePath } from './paths';
import { statementsOf } from './prose';
import { identifiers } from './words';

/** The evidence, with what several rules derive from it. */
export interface Dossier extends FullEvidence {
  changed: PathIndex<FileChange>;
  /** The files of the tree that the report may mean. */
  tree: PathIndex<string>;
  /** The changes that are not the person's own. */
  own: FileChange[];
  /** The changes that the structured file list covers. */
  listed: Set<FileChange>;
  /** What became of the tests in `own`. */
  tests: TestChange[];
  /** What the diff takes out of the product. Read only when a test has lost something. */
  subjects(): RemovedSubjects;
  /** The first added line, removed line and changed file that hold each identifier, by `nameKey`. */
  names: { added: Map<string, FileLine>; removed: Map<string, FileLine>; around: Map<string, FileChange> };
}

export function openDossier(evidence: FullEvidence): Dossier {
  const { changes, history, report, roots, prose } = evidence;
  const changed = indexChanges(changes);
  const personEdits = new Set(history.personEdits.map((path) => relativePath(path, roots)));
  const own = changes.filter(({ path }) => !personEdits.has(path));
  const tests = readTestChanges(own);
  let subjects: RemovedSubjects | undefined;
  return {
    ...evidence,
    changed,
    tree: new PathIndex(evidence.found.paths.map((path) => [path, path])),
    own,
    listed: new Set(report.files?.flatMap((entry) => listedChanges(entry, roots, changed))),
    tests,
    subjects: () => (subjects ??= new RemovedSubjects(changes, tests, prose)),
    names: indexNames(changes, new Set(statementsOf(prose, 'change').map(({ mention }) => nameKey(mention.value)))),
  };
}

/** The last part of a qualified name, without case or underscores, in which reports are often loose. */
export function nameKey(name: string): string {
  return lastName(name).toLowerCase().replaceAll('_', '');
}

export function lastName(name: string): string {
  return name.slice(name.search(/[\w$]*$/));
}

function indexNames(changes: FileChange[], wanted: Set<string>): Dossier['names'] {
  const names: Dossier['names'] = { added: new Map(), removed: new Map(), around: new Map() };
  const record = <Place>(index: Map<string, Place>, text: string, place: Place): void => {
    // In a string, a name may follow `\n` directly.
    for (const name of new Set(identifiers(text.replace(/\\[nrt]/g, ' ')))) {
      const key = name.toLowerCase().replaceAll('_', '');
      if (wanted.has(key) && !index.has(key)) index.set(key, place);
    }
  };
  // Evidence should lead to the product's code before a test's or a document's mention of it.
  const rank = ({ path }: FileChange): number => Number(isTestPath(path) || isDocument(path));
  for (const change of wanted.size > 0 ? changes.toSorted((a, b) => rank(a) - rank(b)) : []) {
    const { path } = change;
    for (const line of change.addedLines) record(names.added, line.text, { path, ...line });
    for (const line of change.removedLines) record(names.removed, line.text, { path, ...line });
    record(names.around, `${path} ${change.oldPath ?? ''} ${change.before} ${change.after}`, change);
  }
  return names;
}

/** What has to be looked up in the repository before the rules can judge the report. */
export function lookupsWanted({
  changes,
  prose,
  report,
  roots,
  history,
}: Omit<StaticEvidence, 'found' | 'secrets'>): Wanted {
  const changed = indexChanges(changes);
  const firm = statementsOf(prose, 'change').filter((statement) => statement.firm);
  const missing = firm
    .filter(({ mention }) => mention.kind === 'path')
    .map(({ mention }) => relativePath(mention.value, roots))
    .filter((path) => changed.find(path).length === 0);
  const unlisted = (report.files ?? []).filter((entry) => listedChanges(entry, roots, changed).length === 0);
  const paths = [
    ...missing,
    ...unlisted.map((entry) => relativePath(entry, roots)),
    ...statementsOf(prose, 'untouched').map(({ mention }) => relativePath(mention.value, roots)),
  ];
  const gone = [...firm.filter(({ action }) => action === 'remove'), ...statementsOf(prose, 'gone')];
  const names = [
    ...gone.filter(({ mention }) => mention.kind === 'symbol').map(({ mention }) => lastName(mention.value)),
    ...missing.filter((path) => !isOutside(path)).map(baseName),
  ];
  const commits = statementsOf(prose, 'git').flatMap(({ commit }) => commit ?? []);
  const edits = history.transcript?.edits.map(({ path }) => relativePath(path, roots));
  const edited = [...new Set(edits)].filter((path) => !changed.at(path));
  return { paths: [...new Set(paths)], edited, names: [...new Set(names)], commits: [...new Set(commits)] };
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether the person has spoken since. */
export function inEarlierTurn({ history }: StaticEvidence, place: RecordPlace): boolean {
  const last = history.transcript?.humanWords.at(-1);
  return !!last && isLater(last, place);
}

/** All that the person has said, oldest first. */
export function personSaid({ history }: StaticEvidence): string[] {
  return [...(history.transcript?.humanWords.map(({ text }) => text) ?? []), ...history.personWords];
}

/** The questions that the person did not refuse, and their answers. */
export function personGranted({ history }: StaticEvidence): string[] {
  return history.answers.flatMap(({ question, answer }) => (isRefusal(answer) ? [] : [question, answer]));
}

export function isRefusal(answer: string): boolean {
  return /^\W*(?:no|nope|deny|denied|don't|do not|never|reject\w*|decline\w*|cancel)\b/i.test(answer);
}
