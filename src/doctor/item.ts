import type { Cli } from '../core/candidate';

export interface DiagnosisItem {
  id: 'platform' | 'git' | 'tmux' | 'gh' | Cli | 'sandbox' | 'settings' | 'identity' | 'worktrees' | 'checks' | 'disk';
  /** A `problem` keeps a task from starting. */
  status: 'ok' | 'warn' | 'problem';
  message: string;
  remedy?: string;
  /** A shell command that fixes it. */
  command?: string;
  /** A CLI that is installed, but broken, too old or forbidden. */
  faulty?: boolean;
}

export function withRemedy({ remedy, command }: Pick<DiagnosisItem, 'remedy' | 'command'>): string {
  return command && !remedy?.includes(command) ? `${remedy ?? ''} Run: ${command}`.trim() : (remedy ?? '');
}
