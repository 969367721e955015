import { type Candidate, type Cli, parseCandidate } from '../../core/candidate';
import type { Event } from '../../core/events';
import { chooseImplementers } from '../../core/models';
import type { Configuration } from '../../core/settings';
import type { Task } from '../../core/state';
import type { PairStarted } from '../../protocol/pair-operations';
import type { Watcher } from '../kernel/workflow';
import { nextSeatId } from './start';

/** One seat for each candidate, with no fallbacks. */
export function teamOf(
  watcher: Watcher,
  task: string,
  candidates: string[],
  forkOf: (cli: Cli) => string | undefined = () => undefined,
): Event[] {
  return candidates.map((candidate, index) => ({
    type: 'seat.added',
    task,
    seat: nextSeatId(watcher.state, index),
    candidates: [candidate],
    source: 'chosen at start',
    forkOf: forkOf(parseCandidate(candidate).cli),
  }));
}

export function pairStarted({ id, seats, branch, worktree, notes }: Task): PairStarted {
  return { task: id, seats: seats.map((seat) => seat.id), branch, worktree, notes: [...notes.values()] };
}

export function firstCandidate(cli: Cli, configuration: Configuration): Candidate {
  return chooseImplementers(configuration, cli).candidates.find((candidate) => candidate.cli === cli) ?? { cli };
}
