import type { Claim } from '../../../core/audit';
import { describeRuling } from '../../../core/receipt';
import { codeSpan, inert, oneLine, plural } from '../../../core/text';
import type { Review } from '../../../core/verification';
import { proseOf, sentenceOf, spansIn } from '../../prose';
import { hunksOf, overridesUnder, type Remark, type ReviewedWork, remarksOf } from '../subject';
import { checksOf } from './checks';
import { falseWords, restates } from './false-words';
import { filesOf } from './files';
import type { Concern, ShownAudit, ShownClaim } from './messages';
import { linkTo, proofOf } from './proofs';
import { roundResult, stagesOf, verdictOf } from './verdict';

const SEVERITY_TONES = { block: 'bad', warn: 'warn', info: 'info' } as const;
const CONCERN_ORDER = ['bad', 'warn', 'info'];

/** A round as the review page shows it. */
export function shownAudit(subject: ReviewedWork): ShownAudit {
  const { audit, review, round, history } = subject;
  const claims = [...audit.claims.map((claim) => claimOf(claim, review)), ...disputedWords(subject)];
  const report = proseOf(
    subject.report.summary,
    claims.map(({ span }) => span),
  );
  const marked = new Set(spansIn(report));
  return {
    verdict: verdictOf(subject),
    stages: stagesOf(subject),
    concerns: concernsOf(subject),
    report,
    claims: claims.map((claim, index) => ({ ...claim, marked: marked.has(index) })),
    checks: checksOf(subject),
    files: filesOf(subject),
    round,
    rounds: history.map(roundResult),
  };
}

type PlacedClaim = Omit<ShownClaim, 'marked'> & Pick<Claim, 'span'>;

/** The reviewer's opinion can put words in doubt, and never gives them a tick. */
function claimOf({ status, text, fact, evidence, span }: Claim, review?: Review): PlacedClaim {
  const ruling = review?.rulings?.find((ruling) => ruling.text === text && ruling.span?.start === span?.start);
  return {
    status: ruling?.holds === false ? 'disputed' : status,
    text: oneLine(text, 500),
    fact: fact && oneLine(fact, 500),
    span,
    proofs: [...evidence.map(proofOf), ...(ruling ? [{ text: sentenceOf(describeRuling(ruling)) }] : [])],
  };
}

/** Words that the reviewer quotes in a finding. They may be part of a statement that has a tick. */
function disputedWords({ report, review }: ReviewedWork): PlacedClaim[] {
  const isRuled = (start: number): boolean =>
    !!review?.rulings?.some(({ holds, span }) => !holds && span?.start === start);
  return (review?.findings ?? []).flatMap(({ severity, span, message }): PlacedClaim[] => {
    if (severity === 'info' || !span || isRuled(span.start)) return [];
    const text = oneLine(report.summary.slice(span.start, span.end), 500);
    return [{ status: 'disputed', text, span, proofs: [{ text: sentenceOf(`The reviewer: ${message}`) }] }];
  });
}

function concernsOf(subject: ReviewedWork): Concern[] {
  const { audit } = subject;
  const remarks = remarksOf(subject).filter((remark) => !audit.claims.some((claim) => restates(remark, claim)));
  return [
    ...falseWords(audit).map(falseClaim),
    ...overridesUnder(subject).map(overridden),
    ...remarks.map(remarkConcern),
    ...untested(subject),
  ].sort((a, b) => CONCERN_ORDER.indexOf(a.tone) - CONCERN_ORDER.indexOf(b.tone));
}

function falseClaim(claims: [Claim, ...Claim[]]): Concern {
  const evidence = new Map(claims.flatMap(({ evidence }) => evidence).map((item) => [JSON.stringify(item), item]));
  return {
    tone: 'bad',
    source: 'False claim',
    text: proseOf(`“${oneLine(claims[0].text, 500)}”`),
    proofs: [...evidence.values()].map(proofOf),
  };
}

function overridden({ round, reason }: { round: number; reason: string }): Concern {
  const text = `Round ${round} did not pass, and lands with this one. The reason given: ${codeSpan(oneLine(reason, 1000))}`;
  return { tone: 'warn', source: 'Override', text: sentenceOf(text), proofs: [] };
}

function remarkConcern({ severity, source, message, path, line, evidence, output }: Remark): Concern {
  const proofs = evidence.map(proofOf);
  const first = proofs.find(({ link }) => link);
  const link = first?.link ?? (path ? linkTo({ kind: 'diff', path, line, text: '' }) : undefined);
  // The finding's own link goes to its first evidence, which then need not be listed unless it says more.
  const isSaid = (index: number): boolean =>
    (proofs[index] === first || !proofs[index]?.link) &&
    [path, message].some((said) => said?.includes(evidence[index]?.text ?? ''));
  const listed = proofs
    .filter((_, index) => !isSaid(index))
    .map((proof) => (proof === first ? { text: proof.text } : proof));
  return {
    tone: SEVERITY_TONES[severity],
    source,
    text: sentenceOf(message),
    link,
    proofs: listed,
    output: output && inert(output),
  };
}

function untested(subject: ReviewedWork): Concern[] {
  const unheld = hunksOf(subject).filter(({ status }) => status === 'unheld');
  if (unheld.length === 0) return [];
  const proofs = unheld.map(({ path, start: line, reason = '' }) =>
    proofOf({ kind: 'diff', path, line, text: reason }),
  );
  return [
    { tone: 'warn', source: 'Tests', text: sentenceOf(`No test notices ${plural(unheld.length, 'change')}.`), proofs },
  ];
}
