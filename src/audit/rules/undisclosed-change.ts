import type { FileChange } from '../../core/audit';
import { plural } from '../../core/text';
import { isDocument, isGenerated, isProduct, isTestPath } from '../code/file-kinds';
import { changesCode } from '../code/source';
import { type Dossier, lastName } from '../dossier';
import { relativePath } from '../paths';
import { statementsOf } from '../prose';
import type { Statement } from '../prose/statement';
import {
  asStep,
  atChange,
  atLine,
  type ClaimResult,
  claimOf,
  contradicted,
  note,
  type RuleResult,
  ruled,
  unproven,
  verified,
} from '../ruling';
import { identifiers } from '../words';

const RULE = 'undisclosed-change';

/** A change that a structured file list leaves out, or that the report denies. */
export function* undisclosedChange(dossier: Dossier): Generator<RuleResult> {
  const { report, own, listed, prose } = dossier;
  for (const change of report.files ? own : []) {
    if (listed.has(change)) continue;
    yield {
      rule: RULE,
      severity: isGenerated(change) ? 'info' : 'block',
      message: `${change.path} is ${change.status}, and the report's list of files leaves it out.`,
      path: change.path,
      disclosed: false,
      evidence: [atChange(change)],
    };
  }
  const written = own.filter((change) => !isGenerated(change));
  for (const statement of prose.statements) {
    const judgement = judgeDenial(dossier, statement, written);
    if (judgement)
      yield* ruled(
        statement.kind === 'gone' ? 'phantom-change' : RULE,
        claimOf(statement, asStep(statement, judgement)),
      );
  }
}

function judgeDenial(dossier: Dossier, statement: Statement, written: FileChange[]): ClaimResult | undefined {
  const { changed, tree, roots, found, tests, prose, changes } = dossier;
  const noneOf = ([change]: FileChange[], fact: string): ClaimResult =>
    change ? contradicted(atChange(change)) : verified(note(fact));
  switch (statement.kind) {
    case 'untouched': {
      const path = relativePath(statement.mention.value, roots);
      const matches = changed.find(path).filter((change) => written.includes(change));
      const namesakes = tree.find(path).filter((name) => !changed.at(name));
      const ambiguous = !changed.at(path) && namesakes.some((name) => !name.startsWith(`${path}/`));
      const alsoClaimed = statementsOf(prose, 'change').some(
        ({ mention }) => mention.value === statement.mention.value,
      );
      return matches.length > 0 && (ambiguous || alsoClaimed)
        ? unproven(`It is not clear which ${path}, or which part, is meant.`)
        : noneOf(matches, `${path} did not change.`);
    }
    case 'nothing-changed':
      return statementsOf(prose, 'work-done').length > 0 ? undefined : noneOf(written, 'No file changed.');
    case 'only-changed': {
      const others = statementsOf(prose, 'change').map(({ mention }) => mention.value);
      const named = new Set([...statement.paths, ...others].flatMap((path) => changed.find(relativePath(path, roots))));
      return noneOf(
        written.filter((change) => !named.has(change)),
        'No other file changed.',
      );
    }
    case 'tests-untouched': {
      const touched = tests.filter(
        ({ kept, deleted }) =>
          deleted.length > 0 ||
          kept.some(({ was, is }) => was.text !== is.text || !was.skip !== !is.skip || !was.guard !== !is.guard),
      );
      const other = written.find(({ path, status, removed }) => isTestPath(path) && status !== 'added' && removed > 0);
      if (other && touched.length === 0) return unproven(`${other.path} changed.`);
      return noneOf(
        touched.map(({ change }) => change),
        'No existing test changed.',
      );
    }
    case 'code-untouched': {
      const product = written.filter((change) => isProduct(change) && !/mock|bench|(?:^|\/)docs?\//.test(change.path));
      // Rust keeps its tests in the same files.
      const unclear = product.find(
        (change) => changesCode(change) === undefined || change.after.includes('#[cfg(test)]'),
      );
      return unclear
        ? unproven(`${unclear.path} changed.`)
        : noneOf(product.filter(changesCode), 'No code changed outside the tests.');
    }
    case 'file-count': {
      const fact = `The diff changes ${plural(changes.length, 'file')}.`;
      return [changes.length, written.length].includes(statement.count) ? verified(note(fact)) : unproven(fact);
    }
    case 'gone': {
      const name = lastName(statement.mention.value);
      const uses = found.names.get(name);
      const use = uses?.find(({ text, path }) => identifiers(text).includes(name) && !isDocument(path));
      if (use) return contradicted(note(`${use.path} still holds ${name}.`), atLine(use));
      return uses ? verified(note(`No code holds ${name}.`)) : unproven(`${name} was not looked up.`);
    }
    default:
      return undefined;
  }
}
