import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Event } from '../../../core/events';
import type { Judgement, Round, Seat, Task } from '../../../core/state';
import type { Verification } from '../../../core/verification';
import { snapshot } from '../../../verify/snapshot';
import type { Watcher } from '../../kernel/workflow';
import { readHunks } from './hunks';

/** The seat that answers for a round: the one that reported it, or else the last that reported at all. */
export function seatOf(task: Task, round: Round): Seat {
  const id = round.seat ?? task.rounds.findLast(({ seat }) => seat)?.seat;
  const seat = task.seats.find((each) => each.id === id) ?? task.seats[0];
  if (!seat) throw new Error(`Task ${task.id} has no seat.`);
  return seat;
}

export async function readVerification(watcher: Watcher, task: Task, { file }: Judgement): Promise<Verification> {
  const path = watcher.filesOf(task, file);
  return { ...JSON.parse(await readFile(path, 'utf8')), hunks: await readHunks(dirname(path)) };
}

/** The worktree is no longer what the report was about. */
export async function hasMovedOn(watcher: Watcher, task: Task, round: Round): Promise<boolean> {
  return (await snapshot(watcher.repo(task), task.worktree, { head: round.base })) !== round.snapshot;
}

export function outdated(task: Task, round: Round): Event[] {
  return [{ type: 'round.outdated', task: task.id, round: round.number }];
}
