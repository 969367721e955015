import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Event } from '../../../core/events';
import type { LoopSettings } from '../../../core/loop';
import { isBusy } from '../../../core/progress';
import type { Judgement, Round, Seat, Task } from '../../../core/state';
import { detectProject } from '../../../verify/detect';
import { repositoryGit } from '../../../verify/private-index';
import { message } from '../../kernel/sessions/message';
import type { Effect, Watcher } from '../../kernel/workflow';
import { keep, scratchCommit } from '../../tasks/git/commits';
import { judge } from '../../tasks/rounds/judge';
import { takeReport } from '../../tasks/rounds/report';
import { readVerification } from '../../tasks/rounds/round';
import { interruptSeats } from '../../tasks/seats';
import { reconcileChecklist } from './checklist';
import { delegationEffects, hasAnswered } from './delegation';
import { describeTurn, turnMessage } from './handoff';
import { turnBase } from './standing';
import type { Loop } from './state';

const RESUME_GRACE_MS = 5000;

type Player = LoopSettings['order'][number];

/** One agent's turn: give it the lease, wait until it rests, audit what it did, and hand over. */
export function* turnEffects(task: Task, loop: Loop, { cli, seat: id }: Player): Iterable<Effect> {
  const seat = task.seats.find((each) => each.id === id);
  const { current } = loop;
  const key = `turn ${loop.turns.length} ${loop.resumedAfter}`;
  const skipped = (summary: string): Effect => ({
    record: [{ type: 'loop.turn-ended', task: task.id, cli, outcome: 'skipped', summary, changed: false }],
  });
  if (!seat) return yield skipped('It is not installed, or not logged in. pair-watch doctor says which.');
  // `loop --resume` finds a seat gone just before it starts it again.
  const notBefore = seat.process === 'gone' ? seat.since + RESUME_GRACE_MS : undefined;
  if (!current) {
    if (seat.process === 'gone') yield { ...skipped(seat.exit?.reason ?? 'It has exited.'), notBefore };
    else if (seat.ready && !task.seats.some(isBusy))
      yield { key, title: 'Handing over', run: (watcher, signal) => begin(watcher, task, loop, seat, signal) };
    return;
  }
  const round = task.rounds[current.roundsBefore];
  if (round?.judgement) {
    const { judgement } = round;
    return yield {
      key: `end ${key}`,
      title: 'Handing over',
      run: (watcher) => end(watcher, task, loop, cli, round, judgement),
    };
  }
  if (round)
    return yield {
      key: `judge ${key}`,
      title: 'Auditing the turn',
      run: (watcher, signal) => judge(watcher, task, round, signal),
    };

  if (!current.timedOut) {
    yield {
      notBefore: current.beganAt + loop.settings.turnTimeoutSeconds * 1000,
      record: [{ type: 'loop.turn-timed-out', task: task.id }],
    };
    if (current.delegate) return yield* delegationEffects(task, seat, current.delegate);
    if (!hasAnswered(task, seat)) return;
  } else if (task.seats.some(isBusy)) {
    return yield {
      key: `interrupt ${key} ${task.seats.map(({ turnsEnded }) => turnsEnded)}`,
      title: 'Ending a turn that ran out of time',
      run: (watcher, signal) => interruptSeats(watcher, task, signal).then(() => []),
    };
  }
  yield {
    notBefore,
    key: `snapshot ${key}`,
    title: 'Taking a snapshot',
    exclusive: true,
    run: (watcher, signal) => conclude(watcher, task, loop, seat, signal),
  };
}

async function begin(watcher: Watcher, task: Task, loop: Loop, seat: Seat, signal: AbortSignal): Promise<Event[]> {
  reconcileChecklist(watcher, task, loop);
  const text = await turnMessage(watcher, task, loop, seat);
  // A loop that was cancelled meanwhile gives no further turn.
  signal.throwIfAborted();
  return [
    { type: 'loop.turn-began', task: task.id, seat: seat.id },
    message(seat, seat.briefed ? 'notice' : 'brief', text),
  ];
}

/** A turn that ends with no report is audited on its last words. */
async function conclude(watcher: Watcher, task: Task, loop: Loop, seat: Seat, signal: AbortSignal): Promise<Event[]> {
  const held = task.heldReports.find((each) => each.seat === seat.id)?.report;
  const spoke = (seat.lastTurn?.at ?? 0) >= (loop.current?.beganAt ?? 0) ? seat.lastTurn?.reply : undefined;
  const report = held ?? { summary: spoke || 'It gave no report.' };
  // What a delegate changed is not the seat's to list.
  const taken = await takeReport(
    watcher,
    task,
    loop.settings.delegation ? { ...report, files: undefined } : report,
    turnBase(task, loop),
  );
  const received: Event = { ...taken, seat: seat.id, interim: true };
  // A new project has no tests until the agents write some.
  const { checks } =
    task.contract.checks.length === 0
      ? await detectProject(repositoryGit(watcher.repo(task)), taken.snapshot)
      : { checks: [] };
  signal.throwIfAborted();
  const amended: Event = {
    type: 'contract.amended',
    task: task.id,
    contract: { ...task.contract, checks },
    by: 'watcher',
    reason: 'A check was detected',
  };
  return checks.length > 0 ? [amended, received] : [received];
}

async function end(
  watcher: Watcher,
  task: Task,
  loop: Loop,
  cli: string,
  round: Round,
  judgement: Judgement,
): Promise<Event[]> {
  const repo = watcher.repo(task);
  const verification = await readVerification(watcher, task, judgement);
  const handoff = join(dirname(judgement.file), 'handoff.md');
  await writeFileAtomic(watcher.filesOf(task, handoff), await describeTurn(watcher, task, round, verification));
  const title = `Iteration ${loop.iterations.length + 1} of ${task.id}, after ${cli}'s turn (not reviewed)`;
  const checkpoint = round.empty
    ? round.base
    : await scratchCommit(repo, { tree: round.snapshot, parents: [round.base], message: title });
  await keep(repo, task, 'loop', checkpoint);

  const seat = task.seats.find(({ id }) => id === round.seat);
  const failure = seat?.exit?.reason ?? seat?.lastTurn?.failure?.message;
  const outcome = round.report.files || !failure ? (loop.current?.timedOut ? 'timed-out' : 'taken') : 'skipped';
  const summary = outcome === 'skipped' ? (failure ?? '') : round.report.summary;
  // A check whose paths this turn left alone may still fail from an earlier one.
  const ranAll =
    verification.checks.length > 0 && verification.checks.every(({ outcome }) => outcome !== 'not-applicable');
  const checks = ranAll || judgement.checks === 'fail' ? judgement.checks : undefined;
  return [
    {
      type: 'loop.turn-ended',
      task: task.id,
      cli,
      outcome,
      summary,
      changed: !round.empty,
      checkpoint,
      checks,
      handoff: outcome === 'skipped' && round.empty ? undefined : handoff,
    },
  ];
}
