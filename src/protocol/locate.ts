import { existsSync } from 'node:fs';
import { withoutMarkers } from '../system/environment';
import { findRepository, type GitContext, type Repository } from '../system/git';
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
  const { repository, checkout } = await findRepository({ cwd, env: withoutMarkers(env) });
  const places = placesFor(repository, env);
  return { repository, checkout, places, used: existsSync(watcherFiles(places).journal) };
}
