import type { Environment } from '../system/environment';

/** What every command is given, beside its own arguments. */
export interface Invocation {
  /** The folder named by -C, or the current one. Absolute. */
  cwd: string;
  env: Environment;
  json: boolean;
  /** The folder that holds our built programs. */
  programs: string;
  /** `chat` when an agent's shell runs the command. */
  role: 'user' | 'chat';
  /** The person passed --yes. */
  confirmed: boolean;
  /** Tells the person what a long step is doing, on stderr. */
  progress(text: string): void;
}

export interface CommandResult {
  /** Printed under --json. */
  value: unknown;
  /** Printed otherwise. */
  text: string;
  exitCode?: number;
}
