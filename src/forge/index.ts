import type { Forge } from './forge';
import { github } from './github';
import type { Connection } from './github/api';

export * from './forge';
export { hasLogin, type ReplyCache } from './github/api';
export * from './remotes';

/** Every host is taken to be a GitHub. Another forge would be chosen here. */
export function openForge(connection: Connection): Forge {
  return github(connection);
}
