import type { Judgement, Round, State, Task } from './state';

/** The round's judgement, if it was made under the contract as it now stands. */
export function currentJudgement(task: Task, round: Round): Judgement | undefined {
  return round.judgement?.contractVersion === task.contractVersion ? round.judgement : undefined;
}

export function checksAreWaived(state: State, task: Task): boolean {
  return task.contract.checks.length === 0 && state.checksWaivedBy !== undefined;
}

/** The one tree that may be committed now. Only three passes, or a person's word on that very tree, yield one. */
export function clearedTree(state: State, task: Task): string | undefined {
  const round = task.rounds.at(-1);
  if (!round?.judgement || round.closed || round.interim || round.outdated || round.empty) return undefined;
  const { override } = round;
  if (override?.tree === round.judgement.tree && override.contractVersion === task.contractVersion)
    return override.tree;
  const judgement = currentJudgement(task, round);
  if (!judgement || round.rejection !== undefined) return undefined;
  const { audit, checks, review, tree } = judgement;
  const checked = checks === 'pass' || (checks === 'did-not-run' && checksAreWaived(state, task));
  return audit === 'pass' && checked && review === 'pass' ? tree : undefined;
}

/** Where an open round stands. */
export type RoundStage =
  | { kind: 'unjudged' }
  /** The worktree changed after the report. */
  | { kind: 'outdated'; judgement?: Judgement }
  /** It changed nothing, and the audit found no fault with that. */
  | { kind: 'answered' }
  | { kind: 'overriding'; judgement: Judgement }
  | { kind: 'message-refused'; judgement: Judgement; output: string }
  | { kind: 'judged'; judgement: Judgement };

export function stageOf(task: Task, round: Round): RoundStage {
  if (round.outdated) return { kind: 'outdated', judgement: round.judgement };
  const judgement = currentJudgement(task, round);
  if (!judgement) return { kind: 'unjudged' };
  if (round.empty && judgement.audit === 'pass') return { kind: 'answered' };
  if (round.overrideProposed) return { kind: 'overriding', judgement };
  if (round.rejection !== undefined) return { kind: 'message-refused', judgement, output: round.rejection };
  return { kind: 'judged', judgement };
}
