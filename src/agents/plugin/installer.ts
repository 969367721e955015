import type { Cli } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import { oneLine } from '../../core/text';
import type { Environment } from '../../system/environment';
import { requireCli, runToEnd } from '../program';

export const PLUGIN = 'pair-watch@pair-watch';
export const MARKETPLACE = 'pair-watch';

/** What one CLI's settings say of our plugin. */
export interface PluginStatus {
  /** Where its marketplace lies. */
  source?: string;
  enabled: boolean;
  /** Why the plugin would not work, though installed. */
  warning?: string;
}

/** How one CLI takes our plugin. Changes go through the CLI's own commands. */
export interface Installer {
  /** Its own files in the plugin's folder, by path. */
  manifests(version: string): Record<string, object>;
  settingsFile(env: Environment): string;
  /** Throws if the text cannot be parsed. */
  read(settings: string): PluginStatus;
  /** What `add` does, for the person to agree to. */
  changes(env: Environment): string[];
  /** Also brings an installed copy up to date. */
  add(folder: string, env: Environment): Promise<void>;
  /** `before` is the settings file as it was before `add`. */
  remove(folder: string, env: Environment, before: string): Promise<void>;
}

export async function runCli(cli: Cli, args: string[], env: Environment): Promise<void> {
  // In the root folder, so that no project's settings take part.
  const { failure } = await runToEnd(requireCli(cli, env), args, { cwd: '/', timeoutMs: 60_000 });
  if (!failure) return;
  throw new PairWatchError(
    'failed',
    `${cli} ${args.join(' ')} failed: ${oneLine(failure, 400)}`,
    'Put that right and try again.',
  );
}
