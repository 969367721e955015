import type { ConfinementMode } from '../core/confinement';
import type { Grant } from '../core/grant';
import type { Environment } from '../system/environment';
import type { Repository } from '../system/git';
import type { Places } from '../system/places';

/** A repository, and what is needed to run things for it. */
export interface RepoContext {
  repository: Repository;
  places: Places;
  env: Environment;
}

/** How a checkout is made ready and how commands run in it. From the user's settings, never from a seat's copy. */
export interface RunSettings {
  confinement: ConfinementMode;
  grants: Grant[];
  /** Absent: detect it. Empty: there is none. */
  setup?: string;
  teardown?: string;
  /** Globs of ignored files to copy from the main checkout. */
  copy: string[];
  /** Values may hold `{id}`, `{port}` and `{port+N}`. */
  env: Record<string, string>;
  /** Names of failing tests that the user has accepted. */
  knownFailures: string[];
  /** How many verifications may run their checks at once. */
  concurrency: number;
  /** The time budget for evidence on hunks. */
  hunkSeconds?: number;
}
