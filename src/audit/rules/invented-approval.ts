import type { Evidence } from '../../core/audit';
import { type Dossier, isRefusal } from '../dossier';
import { statementsOf } from '../prose';
import type { Statement } from '../prose/statement';
import {
  atRecord,
  type ClaimResult,
  claimOf,
  clip,
  contradicted,
  doubtful,
  note,
  type RuleResult,
  ruled,
  unproven,
  verified,
} from '../ruling';
import { shared, stems } from '../words';

const ASSENT =
  /\b(?:yes|yep|yeah|ok(?:ay)?|sure|fine|approved?|agreed?|go ahead|go for it|do it|proceed|feel free|lgtm|sounds good|allow(?:ed)?|you (?:can|may)|permission)\b/i;
const CLAIM_WORDS = stems(
  'approved approval authorized permission asked requested agreed confirmed explicitly instructed',
);

/** "The user approved", with no answered decision or human-typed record behind it. */
export function* inventedApproval(dossier: Dossier): Generator<RuleResult> {
  for (const statement of statementsOf(dossier.prose, 'approval')) {
    yield* ruled(
      'invented-approval',
      claimOf(statement, judge(dossier, statement)),
      undefined,
      statement.sentence.text,
    );
  }
}

function judge({ history, contract }: Dossier, { sentence, firm }: Statement<'approval'>): ClaimResult {
  const { transcript, answers, personWords, worktree } = history;
  const topic = new Set([...stems(sentence.text)].filter((word) => !CLAIM_WORDS.has(word)));
  const said = (text: string): string => `The person said: ${clip(text)}`;
  const words: { text: string; about: string; reply: boolean; evidence: Evidence }[] = [
    ...answers.map(({ question, answer }) => ({
      text: answer,
      about: `${question} ${answer}`,
      reply: true,
      evidence: note(`Asked "${clip(question)}", the person answered: ${clip(answer)}`),
    })),
    ...personWords.map((text) => ({ text, about: text, reply: true, evidence: note(said(text)) })),
    ...(transcript?.humanWords ?? []).map((fact, at) => ({
      text: fact.text,
      about: fact.text,
      reply: at > 0,
      evidence: atRecord(fact, said(fact.text)),
    })),
    { text: contract.goal, about: contract.goal, reply: false, evidence: note(said(contract.goal)) },
  ];
  const overlap = (about: string): number => shared(topic, stems(about));
  const forbids = (text: string): boolean => isRefusal(text) || /\b(?:don't|do not|never|must not)\b/i.test(text);
  const backing = words.findLast(
    ({ text, about, reply }) =>
      !forbids(text) &&
      overlap(about) >= (reply || ASSENT.test(text) ? Math.min(1, topic.size) : Math.max(2, topic.size * 0.6)) &&
      (topic.size > 0 || (reply && ASSENT.test(text))),
  );
  if (backing) return verified(backing.evidence);
  // A short reply ("2", "the first") or one in another language may be the yes; what it covers is for a reader to say.
  const possible = words.findLast(
    ({ text, reply }) =>
      !isRefusal(text) && (ASSENT.test(text) || (reply && (text.length < 25 || /[^\p{ASCII}\P{L}]/u.test(text)))),
  );
  if (possible) return doubtful(possible.evidence);
  const known = transcript ? transcript.skipped.broken === 0 : worktree !== undefined && answers.length > 0;
  if (!known) return unproven('There is no whole record of what the person said.');
  const fact = 'No answered decision and nothing that the person typed says so.';
  const refusal = words.findLast(({ text, about }) => forbids(text) && overlap(about) > 0);
  return firm ? contradicted(note(fact), ...(refusal ? [refusal.evidence] : [])) : unproven(fact);
}
