import type { Contract } from '../../core/contract';
import type { Report } from '../../core/report';
import { readAbsences } from './absences';
import { readApprovals, readGitState } from './authority';
import { readChanges } from './changes';
import { readChecks } from './checks';
import type { Span } from './mentions';
import { readObservations } from './observations';
import { readSentences, type Sentence } from './sentences';
import type { Statement } from './statement';
import { VERBS } from './verbs';

export interface Prose {
  sentences: Sentence[];
  statements: Statement[];
  /** The offset from which no claims were read, because there were too many. */
  unreadFrom?: number;
}

const MOST_STATEMENTS = 2000;

/** Reads what a report's summary asserts. */
export function readProse({ summary, files }: Report, { mode }: Contract): Prose {
  const sentences = readSentences(summary);
  const voice =
    mode === 'brainstorm' || files?.length === 0 ? 'advice' : isCommitMessage(summary.trimStart()) ? 'commit' : 'chat';
  // A repeated sentence asserts nothing new.
  const distinct = new Map(sentences.toReversed().map((one) => [`${one.aside}${one.context}${one.text}`, one]));
  const said = [...distinct.values()].filter(({ aside }) => !aside).sort((a, b) => a.span.start - b.span.start);
  const steps = squashedSteps(summary);
  const statements: Statement[] = [];
  for (const [at, sentence] of said.entries()) {
    if (statements.length >= MOST_STATEMENTS) return { sentences, statements, unreadFrom: sentence.span.start };
    const assertions = [
      ...readChanges(sentence, voice, said[at + 1]),
      ...readChecks(sentence),
      ...readAbsences(sentence),
      ...readObservations(sentence),
      ...readApprovals(sentence),
      ...readGitState(sentence),
    ];
    const step = sentence.span.start >= steps.start && sentence.span.start < steps.end;
    statements.push(...assertions.map((assertion) => ({ ...assertion, sentence, step })));
  }
  return { sentences, statements };
}

export function statementsOf<Kind extends Statement['kind']>(prose: Prose, kind: Kind): Statement<Kind>[] {
  return prose.statements.filter((statement): statement is Statement<Kind> => statement.kind === kind);
}

/** A forge squashes commits as "* subject" paragraphs under a title with the request's number, and ends with their trailers. */
function squashedSteps(summary: string): Span {
  const subjects = [...summary.matchAll(/(?<=\n\r?\n)\* \S.*(?=\r?\n\r?\n)/g)];
  const [first] = subjects;
  const forged = /^.*\(#\d+\)\r?\n/.test(summary) || /^-{9}\r?$/m.test(summary);
  if (!first || subjects.length < 2 || !forged) return { start: 0, end: 0 };
  const trailer = [...summary.matchAll(/^co-authored-by:/gim)].at(-1);
  return { start: first.index, end: trailer?.index ?? summary.length };
}

/** In a commit message "Add X" says what was done; in a chat it is advice. */
function isCommitMessage(summary: string): boolean {
  const subject = /^.{1,150}(?=\r?\n\r?\n|\s*$)/.exec(summary)?.[0] ?? '';
  const verb = VERBS.get(subject.split(' ')[0]?.toLowerCase() ?? '');
  return /^[a-z]+(?:\(.*\))?!?: /.test(subject) || verb?.past === false || /^co-authored-by:/im.test(summary);
}
