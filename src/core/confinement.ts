import type { Grant } from './verification';

/** `prompts`: no sandbox, with the CLI's own permission prompts relayed as decisions. */
export const confinementModes = ['sandbox', 'prompts', 'off'] as const;
export type ConfinementMode = (typeof confinementModes)[number];

/** What a seat or a check may touch. Paths are absolute; all that is not listed is read-only. */
export interface Confinement {
  mode: ConfinementMode;
  writable: string[];
  /** Read-only even inside a writable folder, or where a CLI would allow writes by default. */
  readOnly: string[];
  /** Neither readable nor connectable. */
  hidden: string[];
  /** Granted credential stores, which a CLI might hide by itself. */
  revealed?: string[];
  /** The person's variables that commands do not get. */
  hiddenVariables?: string[];
  grants: Grant[];
}
