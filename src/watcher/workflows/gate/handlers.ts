import { PairWatchError } from '../../../core/errors';
import { isMerged, isRetired, roundsUnder } from '../../../core/progress';
import type { Decision, Round, Task } from '../../../core/state';
import type { Verification } from '../../../core/verification';
import type { RoundSummary, RoundView } from '../../../core/views';
import { logError } from '../../../system/log';
import { readDiff } from '../../../verify/diff';
import { repositoryGit } from '../../../verify/private-index';
import { isStale, taskView } from '../../kernel/overview';
import type { Handlers, Watcher } from '../../kernel/workflow';
import { countChanges } from '../../tasks/changes';
import { hasMovedOn, readVerification } from '../../tasks/rounds/round';

export const gateHandlers: Pick<Handlers, 'verify' | 'cancel' | 'override' | 'audit'> = {
  async verify(watcher, { task: id }, { name }) {
    const task = watcher.openTask(id);
    if (task.pacedBy === 'workflow')
      throw new PairWatchError(
        'refused',
        `Task ${id} is a running loop, and every turn is verified.`,
        `pair-watch cancel ${id} stops it.`,
      );
    refuseDuringConflict(task);
    watcher.configuration();
    await watcher.carryOut(
      task,
      { type: 'verify.requested', task: id, by: name },
      ['commit', 'snapshot'],
      () => !task.verifyRequestedBy || task.life !== 'open' || conflictOf(task) !== undefined,
    );
    return taskView(watcher, task);
  },

  async cancel(watcher, { task: id }) {
    const task = watcher.openTask(id);
    const round = task.rounds.at(-1);
    for (const workflow of watcher.workflows)
      if (await workflow.cancel?.(watcher, task)) return taskView(watcher, task);
    if (round && !round.closed && !round.built)
      watcher.store.record({ type: 'round.closed', task: id, round: round.number, why: 'cancelled' });
    return taskView(watcher, task);
  },

  async override(watcher, { task: id, reason }, { name }) {
    const task = watcher.openTask(id);
    const round = task.rounds.at(-1);
    if (!reason.trim())
      throw new PairWatchError('input', 'An override needs a reason.', 'Say why this may be committed.');
    refuseDuringConflict(task);
    const verifyFirst = `Run pair-watch verify ${id} first, so that the record says what was overridden.`;
    if (!round?.judgement || round.empty || round.interim || round.built)
      throw new PairWatchError('refused', `Task ${id} has no verified, uncommitted work.`, verifyFirst);
    if (round.outdated || round.closed === 'superseded' || (await hasMovedOn(watcher, task, round))) {
      throw new PairWatchError('refused', 'The worktree has changed since it was verified.', verifyFirst);
    }
    const overridden = {
      type: 'gate.overridden',
      task: id,
      round: round.number,
      tree: round.judgement.tree,
      by: name,
      reason: reason.trim(),
    } as const;
    await watcher.carryOut(
      task,
      overridden,
      ['commit'],
      () => round.closed !== undefined || round.outdated === true || !round.override || conflictOf(task) !== undefined,
    );
    if (round.closed === 'committed') return taskView(watcher, task);
    throw new PairWatchError('failed', `Nothing was committed. ${round.rejection ?? 'The work changed meanwhile.'}`);
  },

  async audit(watcher, { task: id, round: asked }) {
    const task = watcher.task(id);
    const round = asked === undefined ? task.rounds.at(-1) : task.rounds[asked - 1];
    if (!round) {
      const cause = task.rounds.length > 0 ? `Task ${id} has no round ${asked}.` : `Task ${id} has not reported yet.`;
      throw new PairWatchError('input', cause, `pair-watch verify ${id} audits the worktree as it is.`);
    }
    const isLast = round === task.rounds.at(-1);
    const [verification] = await Promise.all([
      verificationOf(watcher, task, round),
      isLast && task.life === 'open' && countChanges(watcher, task).catch(logError),
    ]);
    const before = task.rounds[round.number - 2];
    return {
      ...verification,
      task: id,
      round: round.number,
      rounds: task.rounds.length,
      previousTree: before && (before.judgement?.tree ?? before.snapshot),
      history: task.rounds.map(summaryOf),
      whole: await wholeOf(watcher, task, round, verification.tree),
      running: !round.judgement && !round.closed,
      stale: isStale(watcher, task, round),
    };
  },
};

async function wholeOf(watcher: Watcher, task: Task, round: Round, tree: string): Promise<RoundView['whole']> {
  const under = roundsUnder(task, round);
  const base = under[0]?.base;
  if (!base || (isRetired(task) && isMerged(task))) return undefined;
  const changes = await readDiff(repositoryGit(watcher.repo(task)), base, tree);
  return {
    base,
    files: changes.map(({ path, oldPath, status, kind, added, removed }) => ({
      path,
      oldPath,
      status,
      kind,
      added,
      removed,
    })),
    earlier: await Promise.all(
      under.map(async (each) => ({ ...(await verificationOf(watcher, task, each)), round: each.number })),
    ),
  };
}

function summaryOf({ judgement, closed, built, override }: Round): RoundSummary {
  const { audit, checks, review } = judgement ?? {};
  return {
    audit,
    checks,
    review,
    ...(closed === 'committed' && { commit: built?.commit, override: override?.reason }),
  };
}

/** For a round that is not judged, what is known so far. Its verdict is never a pass. */
async function verificationOf(watcher: Watcher, task: Task, round: Round): Promise<Verification> {
  const live = watcher.live(task);
  const soFar = (): Verification | undefined =>
    live.soFar?.round === round.number ? live.soFar.verification : undefined;
  await watcher.store.until(
    () => round.judgement || round.closed || soFar() || watcher.runner.running(task).every(({ quiet }) => quiet),
  );
  if (round.judgement) return readVerification(watcher, task, round.judgement);
  const { base, snapshot: tree, report } = round;
  const known = soFar() ?? {
    base,
    tree,
    report,
    checks: [],
    audit: { verdict: 'incomplete', claims: [], findings: [], files: [] },
  };
  return { ...known, audit: { ...known.audit, verdict: known.audit.verdict === 'fail' ? 'fail' : 'incomplete' } };
}

function conflictOf({ openDecisions }: Task): Decision | undefined {
  return [...openDecisions.values()].find(({ kind }) => kind === 'conflict');
}

/** The gate waits while the base is being merged in, and that merge waits for the person. */
function refuseDuringConflict(task: Task): void {
  const decision = conflictOf(task);
  if (decision)
    throw new PairWatchError(
      'refused',
      `${task.baseBranch} is being merged into ${task.id}.`,
      `Answer ${decision.id} first.`,
    );
}
