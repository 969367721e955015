import type { CheckClaim, Doubt } from '../checks/claims';
import { isOpaque } from '../checks/commands';
import { isLater, type Run } from '../checks/runs';
import { shellWrites } from '../checks/writes';
import { isDocument } from '../code/file-kinds';
import type { Dossier } from '../dossier';
import { relativePath } from '../paths';
import { atCommand, atRecord, doubtful } from '../ruling';

const NOT_RERUN = /(?:\bnot|n['’]t) (?:been )?re-?r[au]n\b/i;

/** Code was edited after the last run of a check. */
export function stalePass(
  { history, changed, roots, report }: Dossier,
  claim: CheckClaim,
  session: Run[],
): Doubt | undefined {
  const last = claim.runs.at(-1)?.fact;
  const { transcript } = history;
  const edits =
    last && transcript
      ? [...shellWrites(transcript.commands.filter((fact) => isLater(fact, last))), ...transcript.edits]
      : [];
  const later = edits.filter(
    (fact) =>
      last && isLater(fact, last) && !isDocument(fact.path) && changed.find(relativePath(fact.path, roots)).length > 0,
  );
  const edit = later.at(-1);
  if (!last || !edit) return undefined;
  const path = relativePath(edit.path, roots);
  const coveredSince = session.some(
    ({ fact, step, kinds }) =>
      isLater(fact, edit) &&
      (isOpaque(step, fact.outputTail) || kinds.some((kind) => kind === claim.subject || claim.subject !== 'test')),
  );
  // Edits between two runs of a linter answer the linter.
  const lints = session.filter(({ fact, kinds }) => kinds.includes('lint') && !isLater(last, fact));
  const onlyLintFixes = later.every(
    (one) => lints.some(({ fact }) => isLater(one, fact)) && lints.some(({ fact }) => isLater(fact, one)),
  );
  return {
    rule: 'stale-pass',
    message: `${path} was edited after the last run of ${claim.label}.`,
    certain: !coveredSince && !onlyLintFixes && !NOT_RERUN.test(report.summary),
    judgement: doubtful(atRecord(edit, `${path} was edited after the last run.`), atCommand(last, 'ran before that.')),
  };
}
