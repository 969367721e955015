import { userConfigSchema } from '../../core/settings';
import { parseSettingsFile } from '../../core/settings-file';
import { readIfPresent } from '../../system/configuration';
import { userPlaces } from '../../system/places';
import type { WatchedRepository } from '../connection';

export function chatsAreSynced({ root, env }: WatchedRepository): boolean {
  const { configFile } = userPlaces(env);
  const { repositories } = parseSettingsFile(userConfigSchema, readIfPresent(configFile) ?? '', configFile);
  return repositories?.[root]?.sync === true;
}
