import { closingOnly, namedIssues } from '../../../core/closing';
import { countClaims } from '../../../core/receipt';
import type { Judgement, Round, Task } from '../../../core/state';
import { inert, oneLine } from '../../../core/text';
import type { Verification } from '../../../core/verification';

const SUBJECT_LENGTH = 72;
const VALUE_LENGTH = 70;
const LONGEST_MESSAGE = 20_000;

/** The seat's words, then our trailers in a paragraph of their own, which is the only one that git reads as trailers. */
export function commitMessage(
  task: Task,
  round: Round,
  judgement: Pick<Judgement, 'tree'>,
  { audit, checks, review }: Pick<Verification, 'checks' | 'review'> & Partial<Pick<Verification, 'audit'>>,
): string {
  const { commitMessage: written, summary } = round.report;
  const subject = (task.commit && round.seat ? summary : task.contract.goal).trim().split('\n')[0] ?? '';
  const words = written?.trim() || oneLine(subject.replace(/^#+\s*/, ''), SUBJECT_LENGTH) || task.id;
  const ran = checks.filter(({ outcome }) => outcome !== 'not-applicable');
  const trailers = [
    ['Task', task.id],
    ['Tree', judgement.tree],
    ...(audit ? [['Claims', countClaims(audit)]] : []),
    ...ran.map(({ name, command, outcome, knownFailures }) => [
      'Check',
      `${oneLine(name ?? command, 45)} (${knownFailures?.length ? 'no new failures' : outcome})`,
    ]),
    ...(ran.length === 0 ? [['Check', 'none was run']] : []),
    ['Reviewer', review ? `${review.reviewer} (${review.outcome})` : 'none was run'],
  ];
  const body = closingOnly(namedIssues(task), inert(words.slice(0, LONGEST_MESSAGE))).replace(
    /^(?=\s*Pair-Watch-|---(\s|$))/gim,
    '> ',
  );
  const lines = trailers.map(([key, value = '']) => `Pair-Watch-${key}: ${oneLine(value, VALUE_LENGTH)}`);
  if (round.override) lines.push(`Pair-Watch-Override: ${folded(round.override.reason)}`);
  return `${body}\n\n${lines.join('\n')}\n`;
}

/** Git joins a trailer's indented lines, and hooks such as commitlint refuse long ones. */
function folded(text: string): string {
  const lines = oneLine(text, LONGEST_MESSAGE).match(new RegExp(`\\S.{0,${VALUE_LENGTH - 1}}(?= |$)|\\S+`, 'g'));
  return lines?.join('\n ') ?? '';
}
