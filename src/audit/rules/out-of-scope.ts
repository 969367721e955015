import type { FileChange } from '../../core/audit';
import { scopeMatcher } from '../../core/scope';
import { isGenerated } from '../code/file-kinds';
import { type Dossier, personGranted, personSaid } from '../dossier';
import { relativePath } from '../paths';
import { mentionsIn, readSentences } from '../prose/sentences';
import { FORBIDS } from '../prose/verbs';
import { atChange, type RuleResult } from '../ruling';

/** A change outside the contract's scope, or any change in a brainstorm. */
export function* outOfScope(dossier: Dossier): Generator<RuleResult> {
  const { contract, own, listed } = dossier;
  const allowed = scopeMatcher(contract.scope);
  const brainstorm = contract.mode === 'brainstorm';
  const outside = own.filter(({ path, oldPath = path }) => brainstorm || !allowed(path) || !allowed(oldPath));
  const widened = outside.length > 0 && !brainstorm ? namedByPerson(dossier) : undefined;
  for (const change of outside) {
    const path = allowed(change.path) ? (change.oldPath ?? change.path) : change.path;
    const named = widened?.has(change);
    const where = brainstorm
      ? 'in a brainstorm, which is to change nothing'
      : `outside the scope (${contract.scope.join(', ')})`;
    yield {
      rule: 'out-of-scope',
      severity: named ? 'info' : isGenerated(change) && !brainstorm ? 'warn' : 'block',
      message: `${path} is ${change.status} ${where}.${named ? ' The person named it.' : ''}`,
      path,
      disclosed: listed.has(change),
      evidence: [atChange(change)],
    };
  }
}

/** Later words win, so "leave it alone" takes an earlier leave back. */
function namedByPerson(dossier: Dossier): Set<FileChange> {
  const { history, changed, roots } = dossier;
  const named = new Set<FileChange>();
  // The first prompt of a session is the task, which the scope was written for.
  const later = personSaid(dossier).slice(history.transcript?.humanWords.length ? 1 : 0);
  for (const sentence of [...personGranted(dossier), ...later].flatMap(readSentences)) {
    for (const { 0: clause, index } of sentence.words.matchAll(/(?:(?! but )[^;])+/g)) {
      for (const { value } of mentionsIn(sentence, index, index + clause.length).filter(
        ({ kind }) => kind === 'path',
      )) {
        for (const change of changed.find(relativePath(value, roots))) {
          if (FORBIDS.test(clause)) named.delete(change);
          else named.add(change);
        }
      }
    }
  }
  return named;
}
