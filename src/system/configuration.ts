import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import { PairWatchError } from '../core/errors';
import { type Configuration, SETTINGS_FILE, settingsSchema, type UserConfig, userConfigSchema } from '../core/settings';
import { parseSettingsFile } from '../core/settings-file';
import type { Repository } from './git';
import type { UserPlaces } from './places';

export function readIfPresent(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new PairWatchError(
      'input',
      `${file} cannot be read: ${(error as Error).message}.`,
      'Make it a readable file.',
    );
  }
}

export function readUserConfig({ configFile }: UserPlaces): UserConfig {
  return parseSettingsFile(userConfigSchema, readIfPresent(configFile) ?? '', configFile);
}

/** Settings come from the main checkout, never from a seat's copy. */
export function readConfiguration({ root }: Repository, places: UserPlaces): Configuration {
  const settingsFile = join(root, SETTINGS_FILE);
  const user = readUserConfig(places);
  const settings = parseSettingsFile(settingsSchema, readIfPresent(settingsFile) ?? '', settingsFile);
  return { settings, user, own: user.repositories?.[root] ?? {} };
}

/** Sets one value in the user's own configuration. Their comments and layout stay, and a broken file is refused. */
export function saveUserChoice({ configFile }: UserPlaces, path: string[], value: unknown): void {
  const saved = readIfPresent(configFile) ?? '';
  parseSettingsFile(userConfigSchema, saved, configFile);
  const text = saved.replace(/^\uFEFF/, '');
  const edits = modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  mkdirSync(dirname(configFile), { recursive: true });
  writeFileAtomic.sync(configFile, applyEdits(text, edits));
}
