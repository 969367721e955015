import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Environment, withoutMarkers } from '../system/environment';
import type { GitContext, Repository } from '../system/git';
import { type Places, placesFor } from '../system/places';
import { watcherFiles } from './wire';

/** Where a repository's watcher is, or would be. Finding this out writes nothing. */
export interface Address {
  repository: Repository;
  checkout: string;
  places: Places;
  /** Pair Watch has been used in this repository. */
  used: boolean;
}

export async function locate({ cwd, env }: GitContext): Promise<Address> {
  const known = usedMainCheckout(cwd, env);
  if (known) return known;
  const { findRepository } = await import('../system/git');
  const { repository, checkout } = await findRepository({ cwd, env: withoutMarkers(env) });
  return addressOf(repository, checkout, env);
}

/**
 * Asking git would be a third of a command's time. There is no need if the nearest `.git` has a journal, as only a
 * folder that git once named as a repository's own has one.
 */
function usedMainCheckout(cwd: string, env: Environment): Address | undefined {
  if (env.GIT_CEILING_DIRECTORIES || !existsSync(cwd)) return undefined;
  let root = realpathSync.native(cwd);
  while (!existsSync(join(root, '.git')) && root !== dirname(root)) root = dirname(root);
  const address = addressOf({ root, commonDir: join(root, '.git') }, root, env);
  return address.used && existsSync(join(root, '.git', 'objects')) ? address : undefined;
}

function addressOf(repository: Repository, checkout: string, env: Environment): Address {
  const places = placesFor(repository, env);
  return { repository, checkout, places, used: existsSync(watcherFiles(places).journal) };
}
