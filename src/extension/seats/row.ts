import type { Icon } from './states';

/** One line of the Seats view. A command that is run on it reads `root`, `task` and `seat`. */
export interface Row {
  id: string;
  label: string;
  description?: string;
  /** For screen readers, where the label and the description do not say it all. */
  spoken?: string;
  tooltip?: string;
  icon?: Icon;
  context?: string;
  /** It names the state of the tasks below it. */
  heading?: boolean;
  /** The command that a click runs. */
  opens?: string;
  children?: Row[];
  collapsed?: boolean;
  root?: string;
  task?: string;
  seat?: string;
}

export const joined = (parts: (string | false | undefined)[], separator = ' · '): string =>
  parts.filter(Boolean).join(separator);

export function duration(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 60) return minutes < 1 ? '<1m' : `${minutes}m`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h ${minutes % 60}m` : `${Math.floor(minutes / 24 / 60)}d`;
}
