import type { Claim, Evidence, FileChange, Finding } from '../core/audit';
import type { CommandFact, RecordPlace } from '../core/transcript';
import type { CheckResult } from '../core/verification';
import type { FileLine } from './evidence';
import type { Statement } from './prose/statement';

/** What a rule yields. */
export type Ruling = Claim | Finding;

export interface Judgement {
  status: Claim['status'];
  evidence: Evidence[];
}

export const verified = (...evidence: Evidence[]): Judgement => ({ status: 'verified', evidence });
export const contradicted = (...evidence: Evidence[]): Judgement => ({ status: 'contradicted', evidence });
export const unproven = (text: string): Judgement => ({ status: 'unproven', evidence: [note(text)] });
export const note = (text: string): Evidence => ({ kind: 'note', text });

/** Where a sentence makes several claims, each is marked at the name that it is about and is told by `label`. */
export function claimOf(statement: Statement, judgement: Judgement, label?: string): Claim {
  const mention = !statement.alone && label && 'mention' in statement ? statement.mention : undefined;
  const { start, end } = mention || statement.sentence.span;
  return { text: mention && label ? label : statement.sentence.text, ...judgement, span: { start, end } };
}

export function asStep({ step }: Statement, judgement: Judgement): Judgement {
  if (!step || judgement.status !== 'contradicted') return judgement;
  const why = note('This is one step of a squashed message, and another may have undone it.');
  return { status: 'unproven', evidence: [...judgement.evidence, why] };
}

/** A claim, and if it is contradicted, the blocking finding that names the rule. */
export function* ruled(rule: string, claim: Claim, path?: string): Generator<Ruling> {
  yield claim;
  if (claim.status !== 'contradicted') return;
  const message = `The report says "${clip(claim.text).replace(/\.$/, '')}". ${claim.evidence[0]?.text}`;
  yield { rule, severity: 'block', message, path, evidence: claim.evidence };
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
