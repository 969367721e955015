import type { Claim, DiffLine, Evidence, FileChange, Finding } from '../core/audit';
import type { CommandFact, RecordPlace } from '../core/transcript';
import type { CheckResult } from '../core/verification';
import type { FileLine } from './evidence';
import { spanIn } from './prose/sentences';
import type { Statement } from './prose/statement';

/** What a rule yields. */
export type RuleResult = Claim | Finding;

export type ClaimResult = Pick<Claim, 'status' | 'evidence' | 'fact'>;

/** The first piece of evidence gives the fact, unless it is a line of code. */
const judged =
  (status: Claim['status']) =>
  (...evidence: Evidence[]): ClaimResult => ({ status, fact: evidence[0]?.text.replace(/\.$/, ''), evidence });

export const verified = judged('verified');
export const contradicted = judged('contradicted');
export const doubtful = judged('unproven');
export const unproven = (text: string): ClaimResult => doubtful(note(text));
export const note = (text: string): Evidence => ({ kind: 'note', text });

/** A claim covers the words that were checked and no others. */
export function claimOf(statement: Statement, judgement: ClaimResult): Claim {
  const { at, sentence } = statement;
  const { start, end } = at
    ? spanIn(sentence, at[0], at[1])
    : ('mention' in statement && statement.mention) || sentence.span;
  const text = sentence.source.slice(start - sentence.span.start, end - sentence.span.start);
  return { text, ...judgement, span: { start, end } };
}

/** A finding at a changed line. `what` completes a sentence that begins with the file. */
export function pointer(
  rule: string,
  severity: Finding['severity'],
  { path }: { path: string },
  { line, text }: DiffLine,
  what: string,
  disclosed?: boolean,
): Finding {
  const told = disclosed === undefined ? '' : ` The report ${disclosed ? 'says so' : 'does not say so'}.`;
  return {
    rule,
    severity,
    message: `${path} ${what}.${told}`,
    path,
    line,
    disclosed,
    evidence: [atLine({ path, line, text })],
  };
}

export function asStep({ step }: Statement, judgement: ClaimResult): ClaimResult {
  if (!step || judgement.status !== 'contradicted') return judgement;
  const why = note('This is one step of a squashed message, and another may have undone it.');
  return doubtful(...judgement.evidence, why);
}

/** A claim, and if it is contradicted, the blocking finding that names the rule. */
export function* ruled(rule: string, claim: Claim, path?: string, quote = claim.text): Generator<RuleResult> {
  yield claim;
  if (claim.status !== 'contradicted') return;
  const message = `The report says "${clip(quote).replace(/\.$/, '')}". ${claim.evidence[0]?.text}`;
  yield { rule, severity: 'block', message, path, span: claim.span, evidence: claim.evidence };
}

export function clip(text: string): string {
  const line = text.trim();
  return line.length > 200 ? `${line.slice(0, 200)}…` : line;
}

export function atLine({ path, line, text }: FileLine, side: 'before' | 'after' = 'after'): Evidence {
  return { kind: 'diff', path, line, side, text: clip(text) };
}

export function atChange({ path, status, added, removed, addedLines, removedLines }: FileChange): Evidence {
  const side = status === 'deleted' || (added === 0 && removed > 0) ? 'before' : 'after';
  const line = (side === 'after' ? addedLines : removedLines)[0]?.line;
  return { kind: 'diff', path, line, side, text: `${path} is ${status} (+${added} -${removed}).` };
}

export function atRecord({ file, line }: RecordPlace, text: string): Evidence {
  return { kind: 'transcript', file, line, text };
}

export function atCommand(fact: CommandFact, what: string): Evidence {
  return atRecord(fact, `\`${clip(fact.command)}\` ${what}`);
}

export function atLog({ logFile, tests }: Pick<CheckResult, 'logFile' | 'tests'>, text: string): Evidence {
  return logFile ? { kind: 'log', file: logFile, line: tests?.line, text } : note(text);
}
