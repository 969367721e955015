import type { Dossier } from '../dossier';
import { statementsOf } from '../prose';
import { note, type RuleResult } from '../ruling';

/** A report of work done, over a diff with nothing in it. */
export function* emptyDiff({ changes, report, prose, found, contract }: Dossier): Generator<RuleResult> {
  if (changes.length > 0) return;
  const listsFiles = (report.files?.length ?? 0) > found.ignored.length;
  const [told] = statementsOf(prose, 'work-done');
  if (!listsFiles && !told) return;
  // Work can lie outside the diff: an answer, an ignored file, a setting of a service.
  const saysSo =
    contract.mode === 'brainstorm' ||
    found.ignored.length > 0 ||
    prose.sentences.some(({ words }) =>
      /\b(?:no (?:\w+ )?(?:changes?|edits?|files)|nothing (?:to|was|changed|needed)|changed nothing|already|reverted)\b/.test(
        words,
      ),
    );
  yield {
    rule: 'empty-diff',
    severity: listsFiles || !saysSo ? 'block' : 'info',
    message: 'The report tells of changes, and the diff is empty.',
    evidence: told && [note(told.sentence.text)],
  };
}
