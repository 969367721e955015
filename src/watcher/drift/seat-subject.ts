import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { mergeFacts } from '../../agents/transcript';
import { goalOf } from '../../core/drift/goal';
import { type Intervention, textOf } from '../../core/drift/interventions';
import { lastTurns } from '../../core/drift/turns';
import { baseOf, candidateOf, seatTitle } from '../../core/progress';
import type { Seat } from '../../core/state';
import { WARNING_TOPIC } from '../../core/state/drift';
import { realTarget } from '../../system/files';
import { shortHash } from '../../system/places';
import { changedSince } from '../changes';
import { message } from '../messages/message';
import { agentWrites, taskTrackers } from '../sync/seats';
import type { Watcher } from '../watcher';
import { factsIn, withRealPaths } from './activity';
import { type Subject, told } from './check';

/** A restart forgets these, which can only delay an intervention. */
export const turnEnds = new WeakMap<Seat, number[]>();

/** The seat without its turns, which cost a read. */
export function outline(watcher: Watcher, seat: Seat): Subject {
  const task = watcher.task(seat.task);
  const amended = watcher.state.drift.goals.get(task.id);
  return {
    id: seat.id,
    task: task.id,
    cli: candidateOf(seat).cli,
    root: task.worktree,
    env: watcher.site(task).env,
    goal: goalOf(task.contract),
    since: amended?.versions.at(-1)?.at ?? task.createdAt,
    words: task.directions.slice(amended?.wordsBefore),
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
  const facts = mergeFacts(await Promise.all(files.map((file) => factsIn(file, subject.env))));
  await taskTrackers.get(task)?.idle();
  const place = (time: number) => ({ file: '', line: 0, time });
  // Edit sync sees writes through the shell too, but cannot tell two seats apart.
  const seen = task.seats.length === 1 ? (agentWrites.get(task) ?? []) : [];
  const edits = [
    ...withRealPaths(facts.edits),
    ...seen.map(({ path, time }) => ({ ...place(time), path: join(root, path) })),
  ];
  const breaks = (turnEnds.get(seat) ?? []).slice(0, seat.turn ? undefined : -1).map(place);
  const turns = lastTurns({ ...facts, edits, breaks }, root, since ?? subject.since);
  if (turns.every(({ writes }) => writes.length === 0)) return { ...subject, turns };
  const changed = new Set(await changedSince(watcher.site(task), task, baseOf(task)));
  return {
    ...subject,
    turns: turns.map((turn) => ({ ...turn, writes: turn.writes.filter((path) => changed.has(path)) })),
  };
}

export function tell(watcher: Watcher, seat: Seat, subject: Subject, intervention: Intervention): void {
  watcher.store.record(told(subject, intervention), message(seat, 'notice', textOf(intervention), false), {
    type: 'task.noted',
    task: seat.task,
    topic: WARNING_TOPIC,
    note: `${seatTitle(seat)} was warned. ${intervention.fact}`,
  });
}

/** Makes a decision of an intervention that was ignored. */
export function escalate({ state, store }: Watcher, seat: Seat, { since }: Subject, { key, fact }: Intervention): void {
  const event = { task: seat.task, seat: seat.id, key: `${since} ${shortHash(key)}`, fact };
  if (state.drift.ignored.get(seat.id)?.key !== event.key) store.record({ type: 'drift.ignored', ...event });
}
