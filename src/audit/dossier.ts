import type { FileChange } from '../core/audit';
import { ownAcceptance } from '../core/material';
import type { RecordPlace } from '../core/transcript';
import { isLater } from './checks/runs';
import { isDocument, isTestPath } from './code/file-kinds';
import { searched } from './code/shortcuts';
import { readTestChanges, type TestChange } from './code/test-changes';
import type { FileLine, FullEvidence, StaticEvidence } from './evidence';
import { indexChanges, listedChanges, PathIndex, relativePath } from './paths';
import { statementsOf } from './prose';
import { identifiers } from './words';

/** The evidence, with what several rules derive from it. */
export interface Dossier extends FullEvidence {
  changed: PathIndex<FileChange>;
  /** The files of the tree that the report may mean. */
  tree: PathIndex<string>;
  /** The changes that are not the person's own. */
  own: FileChange[];
  /** Those of `own` that are searched for pointers. */
  searched: FileChange[];
  /** The changes that the structured file list covers. */
  listed: Set<FileChange>;
  /** What became of the tests in `own`. */
  tests: TestChange[];
  /** What the person asked for and agreed to, oldest first. Empty when that is not known. */
  request: string;
  /** The first added line, removed line and changed file that hold each identifier, by `nameKey`. */
  names: { added: Map<string, FileLine>; removed: Map<string, FileLine>; around: Map<string, FileChange> };
}

export function openDossier(evidence: FullEvidence): Dossier {
  const { changes, history, report, roots, prose } = evidence;
  const changed = indexChanges(changes);
  const personEdits = new Set(history.personEdits.map((path) => relativePath(path, roots)));
  const own = changes.filter(({ path }) => !personEdits.has(path));
  return {
    ...evidence,
    changed,
    tree: new PathIndex(evidence.found.paths.map((path) => [path, path])),
    own,
    searched: searched(own),
    listed: new Set(report.files?.flatMap((entry) => listedChanges(entry, roots, changed))),
    tests: readTestChanges(own),
    request: requestIn(evidence),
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

export function requestIn(evidence: Pick<StaticEvidence, 'contract' | 'history'>): string {
  const { goal, plan = '' } = evidence.contract;
  const acceptance = ownAcceptance(evidence.contract.acceptance, evidence.history.material?.checklist);
  const texts = new Set([goal, ...acceptance, plan, ...personSaid(evidence), ...personGranted(evidence)]);
  return [...texts]
    .map((text) => text.slice(0, 20_000))
    .filter(Boolean)
    .join('\n\n');
}

/** Whether the person has spoken since. */
export function inEarlierTurn({ history }: StaticEvidence, place: RecordPlace): boolean {
  const last = history.transcript?.humanWords.at(-1);
  return !!last && isLater(last, place);
}

/** All that the person has said, oldest first. */
export function personSaid({ history }: Pick<StaticEvidence, 'history'>): string[] {
  return [...(history.transcript?.humanWords.map(({ text }) => text) ?? []), ...history.personWords];
}

/** The questions that the person did not refuse, and their answers. */
export function personGranted({ history }: Pick<StaticEvidence, 'history'>): string[] {
  return history.answers.flatMap(({ question, answer }) => (isRefusal(answer) ? [] : [question, answer]));
}

export function isRefusal(answer: string): boolean {
  return /^\W*(?:no|nope|deny|denied|don't|do not|never|reject\w*|decline\w*|cancel)\b/i.test(answer);
}
