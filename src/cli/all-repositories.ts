import { existsSync } from 'node:fs';
import pLimit from 'p-limit';
import { describeError } from '../core/errors';
import type { Overview } from '../core/views';
import { userPlaces } from '../system/places';
import { checkoutsOnRecord } from '../system/repository-key';
import type { Invocation } from './command';
import { readOverview } from './watcher-calls';

/** Asking a repository starts its watcher, if none runs. */
const AT_ONCE = 4;

export interface RepositoryOverview extends Overview {
  root: string;
  /** Why it could not be asked. */
  error?: string;
}

/** Every repository that Pair Watch has been used in, and that is still there. One that is broken hides no other. */
export function readAllRepositories(invocation: Invocation): Promise<RepositoryOverview[]> {
  const roots = checkoutsOnRecord(userPlaces(invocation.env).stateRoot).filter((root) => existsSync(root));
  return pLimit(AT_ONCE).map(roots.sort(), (root) =>
    readOverview({ ...invocation, cwd: root }).then(
      ({ tasks, seats, decisions }) => ({ root, tasks, seats, decisions }),
      (error) => ({ root, tasks: [], seats: [], decisions: [], error: describeError(error) }),
    ),
  );
}
