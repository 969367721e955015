import { baseName, isProduct, stemOf } from './code/file-kinds';
import { searched, shortcutsIn } from './code/shortcuts';
import { definedOnly, sourceOf } from './code/source';
import { lastName, requestIn } from './dossier';
import type { StaticEvidence, Wanted } from './evidence';
import { indexChanges, isOutside, listedChanges, relativePath } from './paths';
import { statementsOf } from './prose';
import { EVERYWHERE, lostExports, meansIn, replacedNames } from './rules/unfounded';

/** What has to be looked up in the repository before the rules can judge the report. */
export function lookupsWanted(evidence: Omit<StaticEvidence, 'found' | 'secrets'>): Wanted {
  const { changes, prose, report, roots, history } = evidence;
  const product = searched(changes).filter(isProduct);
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
    ...(EVERYWHERE.test(report.summary.toLowerCase())
      ? replacedNames(changes, `${requestIn(evidence)} ${report.summary}`)
      : []),
    ...product
      .flatMap((change) => definedOnly(change, 'after'))
      .flatMap(({ name, reach }) => (/outside|file/.test(reach) && name.length > 2 ? name : [])),
    ...product
      .flatMap((change) => shortcutsIn(change)?.unread ?? [])
      .flatMap(({ name, kind }) => (kind === 'field' ? name : [])),
    ...lostExports(product).map(({ name }) => name),
    ...prose.sentences.flatMap(meansIn).map(({ value }) => lastName(value)),
  ];
  const commits = statementsOf(prose, 'git').flatMap(({ commit }) => commit ?? []);
  const edits = history.transcript?.edits.map(({ path }) => relativePath(path, roots));
  const edited = [...new Set(edits)].filter((path) => !changed.at(path));
  const subjects = product.flatMap((change) => {
    const { answers = [], comparisons = [] } = shortcutsIn(change) ?? {};
    const lines = [...answers, ...comparisons].map(({ line }) => line);
    const around = sourceOf(change)?.definitions.filter(
      ({ line, end, kind }) => kind === 'function' && lines.some((at) => at >= line && at <= end),
    );
    return lines.length > 0 ? [stemOf(change.path), ...(around ?? []).map(({ name }) => name)] : [];
  });
  return {
    subjects: [...new Set(subjects)].filter(Boolean),
    paths: [...new Set(paths)],
    edited,
    names: [...new Set(names)],
    commits: [...new Set(commits)],
  };
}
