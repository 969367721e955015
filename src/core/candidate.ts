import { PairWatchError } from './errors';

export const clis = ['claude', 'codex'] as const;
export type Cli = (typeof clis)[number];

export const cliTitles: Record<Cli, string> = { claude: 'Claude Code', codex: 'Codex' };

export interface Candidate {
  cli: Cli;
  model?: string;
  effort?: string;
}

const SYNTAX = /^([a-z]+)(?:\s*:\s*([a-z0-9][\w.:/@[\]-]*)?)?\s*(?:\(\s*([a-z]+)\s*\))?$/i;
export const efforts: Record<Cli, readonly string[]> = {
  claude: ['low', 'medium', 'high', 'xhigh', 'max'],
  codex: ['minimal', 'low', 'medium', 'high', 'xhigh', 'max', 'ultra'],
};

/** Reads `CLI:MODEL(EFFORT)`; model and effort are optional. */
export function parseCandidate(text: string): Candidate {
  const [, name, model, writtenEffort] = SYNTAX.exec(text.trim()) ?? [];
  const cli = clis.find((known) => known === name?.toLowerCase());
  if (!cli) {
    throw new PairWatchError(
      'input',
      `"${text}" is not a model choice.`,
      'Write CLI:MODEL(EFFORT), where CLI is claude or codex and the rest is optional, such as codex or claude:opus(high).',
    );
  }
  const effort = writtenEffort?.toLowerCase();
  if (effort && !efforts[cli].includes(effort)) {
    throw new PairWatchError(
      'input',
      `${cliTitles[cli]} has no effort "${effort}".`,
      `Use ${efforts[cli].join(', ')}.`,
    );
  }
  return { cli, model, effort };
}

export function formatCandidate({ cli, model, effort }: Candidate): string {
  return `${cli}${model ? `:${model}` : ''}${effort ? `(${effort})` : ''}`;
}

/** Only these failures move on to the next candidate. */
export const fallbackCauses = ['authentication', 'model-missing', 'quota'] as const;
export type FailureCause = (typeof fallbackCauses)[number] | 'other';

export interface ModelFailure {
  cause: FailureCause;
  message: string;
  /** Epoch milliseconds at which a quota resets, where the CLI says. */
  resetsAt?: number;
}
