import type { DecisionView } from '../../core/views';
import type { WatchedRepository } from '../connection';

export interface Entry {
  /** Names the decision among those of every repository. */
  key: string;
  repository: WatchedRepository;
  decision: DecisionView;
}

/** Every open decision: oldest first, and those put off last. */
export function inbox(repositories: WatchedRepository[]): Entry[] {
  return repositories
    .flatMap((repository) =>
      repository.overview.decisions.map((decision) => ({ key: keyOf(repository, decision), repository, decision })),
    )
    .sort(({ decision: a }, { decision: b }) => Number(a.deferred) - Number(b.deferred) || a.openedAt - b.openedAt);
}

export function keyOf({ root }: WatchedRepository, { id, openedAt }: DecisionView): string {
  return JSON.stringify([root, id, openedAt]);
}
