import { describeCheck, describeHunk } from '../../../core/receipt';
import { inert, oneLine, plural } from '../../../core/text';
import type { CheckResult, HunkEvidence, OtherRun, Review } from '../../../core/verification';
import { sentenceOf } from '../../prose';
import type { ReviewedWork } from '../subject';
import type { Proof, ShownCheck } from './messages';
import { linkTo } from './proofs';
import { OUTCOME_TONES } from './verdict';

/** The least proven first. */
const HUNK_WORDS = { unheld: 'untested', 'not-tried': 'not tried', held: 'tested' };
const MOST_FAILING = 10;

export function checksOf({ checks, hunks, review }: ReviewedWork): ShownCheck[] {
  return [...checks.map(checkOf), ...(hunks?.length ? [hunksOf(hunks)] : []), ...(review ? [reviewOf(review)] : [])];
}

function checkOf(check: CheckResult): ShownCheck {
  const { name, command, outcome, tests, obstacle, onBase } = check;
  const output = (label: string, run?: Pick<OtherRun, 'logFile' | 'tests'>): ShownCheck['links'] =>
    run?.logFile ? [linkTo({ kind: 'log', file: run.logFile, line: run.tests?.line, text: '' }, label)] : [];
  const failing = tests?.failing ?? [];
  const notes = [
    ...(obstacle ? [obstacle.message] : []),
    ...failing.slice(0, MOST_FAILING).map((test) => `Fails: ${test}`),
    ...(failing.length > MOST_FAILING ? [`and ${failing.length - MOST_FAILING} more`] : []),
  ];
  return {
    tone: OUTCOME_TONES[outcome],
    name: oneLine(name ?? command, 300),
    result: describeCheck(check).replaceAll('; ', ' · '),
    notes: notes.map(noteOf),
    links: [...output('Output', check), ...output('On the base', onBase)],
  };
}

function noteOf(text: string): Proof {
  return { text: [inert(text)] };
}

function hunksOf(hunks: HunkEvidence[]): ShownCheck {
  const groups = Object.entries(HUNK_WORDS)
    .map(([status, word]) => ({ word, group: hunks.filter((hunk) => hunk.status === status) }))
    .filter(({ group }) => group.length > 0);
  const notes = groups
    .flatMap(({ group }) => group)
    .map((hunk) => ({
      text: sentenceOf(describeHunk(hunk)),
      link: linkTo({ kind: 'diff', path: hunk.path, line: hunk.start, text: '' }),
    }));
  return {
    tone: ({ unheld: 'warn', 'not-tried': 'idle', held: 'good' } as const)[groups[0]?.group[0]?.status ?? 'not-tried'],
    name: 'Each change against the tests',
    result: groups.map(({ word, group }) => `${group.length} ${word}`).join(' · '),
    notes,
    links: [],
  };
}

function reviewOf({ outcome, reviewer, reason, skipped, filesRead }: Review): ShownCheck {
  const result = { pass: 'approves', fail: 'asks for changes', 'did-not-run': 'did not run' }[outcome];
  const notes = [reason ?? [], skipped.map((passed) => `${passed.reviewer} was passed over: ${passed.message}`)].flat();
  return {
    tone: OUTCOME_TONES[outcome],
    name: `Review by ${oneLine(reviewer)}`,
    result: `${result} · read ${plural(filesRead.length, 'file')}`,
    notes: notes.map(noteOf),
    links: [],
  };
}
