import type { Dossier } from '../dossier';
import { clip, type RuleResult, unproven } from '../ruling';
import { similarity, stems } from '../words';

/** An acceptance item that the report leaves unanswered or calls unmet. Whether a met one is truly met is for the review. */
export function* criterionOpen({ contract, report, changes }: Dossier): Generator<RuleResult> {
  const answers = report.criteria ?? [];
  const answerOf = new Map<number, (typeof answers)[number]>();
  const free = new Set(answers);
  const scored = contract.acceptance.flatMap((item, at) =>
    answers.map((answer) => ({
      at,
      answer,
      score: answer.criterion === item ? 2 : similarity(stems(item), stems(answer.criterion)),
    })),
  );
  // Answers that share no words with an item are taken in order.
  for (const { at, answer } of scored.sort((a, b) => b.score - a.score)) {
    if (!answerOf.has(at) && free.delete(answer)) answerOf.set(at, answer);
  }
  for (const [at, item] of contract.acceptance.entries()) {
    const answer = answerOf.get(at);
    if (answer?.met) {
      yield {
        text: `Met: ${item}`,
        ...unproven(answer.evidence ? `The report gives: ${clip(answer.evidence)}` : 'The report gives no evidence.'),
      };
      continue;
    }
    // Prose has no place for the answers, and a report of no change offers nothing to accept.
    const owed = report.files !== undefined && changes.length > 0;
    yield {
      rule: 'criterion-open',
      severity: owed ? 'block' : 'warn',
      message: answer
        ? `"${item}" is still open, as the report says. The task is done when it is met or taken out of the contract.`
        : `The report's criteria do not answer "${item}".`,
      disclosed: !!answer,
    };
  }
  for (const { criterion } of [...free].filter(({ met }) => !met)) {
    yield {
      rule: 'criterion-open',
      severity: 'warn',
      message: `"${clip(criterion)}" is still open, as the report says.`,
      disclosed: true,
    };
  }
}
