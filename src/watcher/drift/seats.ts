import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SeatEvent, ToolCall } from '../../agents/agent';
import { mergeFacts, readTranscript } from '../../agents/transcript';
import { parseCandidate } from '../../core/candidate';
import { goalOf } from '../../core/drift/goal';
import { type Intervention, looping, textOf, unreadable } from '../../core/drift/interventions';
import { actionName, LOOP_FAILURES, Loops } from '../../core/drift/loops';
import { lastTurns, WINDOW_TURNS } from '../../core/drift/turns';
import { describeError } from '../../core/errors';
import type { Event } from '../../core/events';
import type { Seat } from '../../core/state';
import { shortHash } from '../../system/places';
import { isWithin } from '../../system/sandbox/mounts';
import { changedPaths } from '../git/worktree';
import { baseOf, look } from '../live';
import { message } from '../messages/message';
import { realTarget } from '../sync/pair-edit';
import { agentWrites, taskTrackers } from '../sync/seats';
import type { Watcher } from '../watcher';
import { consult, findings, type Subject, told, toldAt, unheard, watched } from './check';

/** A restart forgets this, which can only delay an intervention. */
interface Trail {
  loops: Loops;
  /** The action of the loop that was last pointed out. */
  looping?: string;
  turnEnds: number[];
}

const BRAINSTORM_WAIT_MS = 20_000;

const trails = new WeakMap<Seat, Trail>();

function trailOf(seat: Seat): Trail {
  const trail = trails.get(seat) ?? { loops: new Loops(), turnEnds: [] };
  trails.set(seat, trail);
  return trail;
}

/** The seat without its turns, which cost a read. */
function outline(watcher: Watcher, seat: Seat): Subject {
  const task = watcher.task(seat.task);
  const amended = watcher.state.drift.goals.get(task.id);
  return {
    id: seat.id,
    task: task.id,
    cli: parseCandidate(seat.candidates[0] ?? '').cli,
    root: task.worktree,
    env: watcher.site(task).env,
    goal: goalOf(task.contract),
    since: amended?.versions.at(-1)?.at ?? task.createdAt,
    words: task.personWords.slice(amended?.wordsBefore).map(({ text }) => text),
    turns: [],
  };
}

/** Only files that still differ count as written, so that undoing a stray change is no further offence. */
export async function seatSubject(watcher: Watcher, seat: Seat, since?: number): Promise<Subject> {
  const task = watcher.openTask(seat.task);
  const subject = outline(watcher, seat);
  const root = realTarget(task.worktree);
  const files = seat.transcripts.filter(
    (file) => existsSync(file) || (seat.hasHistory && file === seat.session?.transcript),
  );
  if (files.length === 0) return subject;
  const facts = mergeFacts(await Promise.all(files.map((file) => readTranscript(file, subject.env))));
  await taskTrackers.get(task)?.idle();
  const place = (time: number) => ({ file: '', line: 0, time });
  // Edit sync sees writes through the shell too, but cannot tell two seats apart.
  const seen = task.seats.length === 1 ? (agentWrites.get(task) ?? []) : [];
  const edits = [
    ...facts.edits.map((edit) => ({ ...edit, path: realTarget(edit.path) })),
    ...seen.map(({ path, time }) => ({ ...place(time), path: join(root, path) })),
  ];
  const breaks = trailOf(seat)
    .turnEnds.slice(0, seat.turn ? undefined : -1)
    .map(place);
  const turns = lastTurns({ commands: facts.commands, edits, breaks }, root, since ?? subject.since);
  if (turns.every(({ writes }) => writes.length === 0)) return { ...subject, turns };
  const changed = new Set(await changedPaths(watcher.site(task), baseOf(task), await look(watcher, task)));
  return {
    ...subject,
    turns: turns.map((turn) => ({ ...turn, writes: turn.writes.filter((path) => changed.has(path)) })),
  };
}

export function onSeatEvent(watcher: Watcher, seat: Seat, event: SeatEvent): void {
  const trail = trailOf(seat);
  if (event.type === 'tool-ended') countFailure(watcher, seat, event);
  if (event.type !== 'turn-ended' || event.outcome === 'failed') return;
  trail.turnEnds = [...trail.turnEnds, Date.now()].slice(-WINDOW_TURNS - 1);
  afterTurn(watcher, seat).catch(console.error);
}

function countFailure(
  watcher: Watcher,
  seat: Seat,
  { call, failed, outputTail }: Extract<SeatEvent, { type: 'tool-ended' }>,
): void {
  // A call that was cut off, or that we refused, is no failure of the agent's.
  if ((failed && !outputTail && call.kind !== 'shell') || outputTail.includes('[Pair Watch] This call was not run'))
    return;
  const trail = trailOf(seat);
  const loop = trail.loops.add({ label: call.label, failed, output: outputTail });
  if (!loop && trail.looping === actionName(call.label)) {
    trail.looping = undefined;
    if (watcher.state.drift.ignored.has(seat.id))
      watcher.store.record({ type: 'drift.ended', task: seat.task, seat: seat.id });
  }
  // After a restart the adapter repeats old calls, before the seat is joined.
  if (!loop || !watcher.connections.live(seat).handle || outputTail.includes('[WATCHER:MODE]')) return;
  trail.looping = loop.label;
  const [subject, intervention] = [outline(watcher, seat), looping(loop)];
  if (toldAt(watcher, subject, intervention) === undefined) watcher.store.record(...tell(seat, subject, intervention));
  else if (loop.count === 2 * LOOP_FAILURES) watcher.store.record(ignored(seat, subject, intervention));
}

async function afterTurn(watcher: Watcher, seat: Seat): Promise<void> {
  const task = watcher.task(seat.task);
  const { mode, scope, nonGoals } = task.contract;
  const hasTerms = mode === 'brainstorm' || scope.length + nonGoals.length > 0;
  let subject = outline(watcher, seat);
  if (task.life !== 'open' || (!hasTerms && unheard(watcher, subject).length === 0)) return;
  const note = (text?: string): Event => ({ type: 'task.noted', task: task.id, topic: 'drift', note: text });
  try {
    if (hasTerms) subject = await seatSubject(watcher, seat);
  } catch (error) {
    const text = textOf(unreadable(describeError(error)));
    if (task.life === 'open' && task.notes.get('drift') !== text) watcher.store.record(note(text));
    return;
  }
  if (task.notes.get('drift')?.startsWith('[WATCHER:ERROR]')) watcher.store.record(note());
  await consult(watcher, subject);
  if (task.life !== 'open' || outline(watcher, seat).since !== subject.since) return;

  for (const intervention of findings(watcher, subject)) {
    const at = toldAt(watcher, subject, intervention);
    if (intervention.tag === 'WATCHER:AMENDMENT') {
      // It is for the person. Waking the seat with it would only cost a turn.
      if (at === undefined) return watcher.store.record(told(subject, intervention), note(textOf(intervention)));
      continue;
    }
    // Loops are caught as they happen, and work that was handed in is for the audit and the review to judge.
    const round = task.rounds.at(-1);
    if (
      intervention.tag === 'WATCHER:LOOP' ||
      (round && !round.closed) ||
      (task.settled && !seat.owes && seat.lastTurn?.by !== 'human')
    )
      return;
    if (at === undefined) return watcher.store.record(...tell(seat, subject, intervention));
    const again = findings(watcher, await seatSubject(watcher, seat, at)).find(({ key }) => key === intervention.key);
    if (again && !watcher.state.drift.ignored.get(seat.id)?.key.endsWith(shortHash(again.key)))
      watcher.store.record(ignored(seat, subject, again));
    return;
  }
}

/** In a brainstorm, an edit in the worktree is refused, unless the person has since asked for the work to be done. */
export async function refuseInBrainstorm(watcher: Watcher, seat: Seat, call: ToolCall): Promise<string | undefined> {
  const task = watcher.task(seat.task);
  if (task.contract.mode !== 'brainstorm') return undefined;
  if (!call.paths.some((path) => isWithin(realTarget(path), realTarget(task.worktree)))) return undefined;
  const subject = outline(watcher, seat);
  // A hook that is kept waiting too long lets the call through.
  await Promise.race([
    consult(watcher, subject, { atOnce: true }),
    sleep(BRAINSTORM_WAIT_MS, undefined, { ref: false }),
  ]);
  if (watched(watcher, subject).proposal?.mode === 'implement') return undefined;
  return '[WATCHER:MODE] The task is in brainstorm mode, so this write was refused. Put your ideas in your report. If files should change, ask the person to set the mode to implement.';
}

function tell(seat: Seat, subject: Subject, intervention: Intervention): Event[] {
  return [told(subject, intervention), message(seat, 'notice', textOf(intervention), false)];
}

function ignored(seat: Seat, { since }: Subject, { key, tag, fact }: Intervention): Event {
  return {
    type: 'drift.ignored',
    task: seat.task,
    seat: seat.id,
    key: `${since} ${shortHash(key)}`,
    fact: `[${tag}] ${fact}`,
  };
}
