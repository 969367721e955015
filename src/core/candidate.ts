import { descriptors } from '../agents/registry';
import { PairWatchError } from './errors';

export { descriptors };
export type Cli = keyof typeof descriptors;
export const clis = Object.keys(descriptors) as [Cli, ...Cli[]];

export function perCli<Value>(value: (cli: Cli) => Value): Record<Cli, Value> {
  return Object.fromEntries(clis.map((cli) => [cli, value(cli)])) as Record<Cli, Value>;
}

/** What the CLIs have between them, each entry once. */
export function ofAllClis<Item>(pick: (cli: (typeof descriptors)[Cli]) => Item | Item[]): Item[] {
  return [...new Set(Object.values(descriptors).flatMap(pick))];
}

export const cliTitles = perCli((cli) => descriptors[cli].title);
/** For a sentence. */
export const anyCli = Object.values(cliTitles).join(' or ');
export const skillCalls = ofAllClis(({ skillPrefix, title }) => `${skillPrefix}pair-watch TASK (${title})`).join(
  ' or ',
);

export interface Candidate {
  cli: Cli;
  model?: string;
  effort?: string;
}

const SYNTAX = /^([a-z]+)(?:\s*:\s*([a-z0-9][\w.:/@[\]-]*)?)?\s*(?:\(\s*([a-z]+)\s*\))?$/i;

/** Reads `CLI:MODEL(EFFORT)`; model and effort are optional. */
export function parseCandidate(text: string): Candidate {
  const [, name, model, writtenEffort] = SYNTAX.exec(text.trim()) ?? [];
  const cli = clis.find((known) => known === name?.toLowerCase());
  if (!cli) {
    throw new PairWatchError(
      'input',
      `"${text}" is not a model choice.`,
      `Write CLI:MODEL(EFFORT), where CLI is ${clis.join(' or ')} and the rest is optional, such as ${clis[0]}(high).`,
    );
  }
  const effort = writtenEffort?.toLowerCase();
  const { efforts } = descriptors[cli];
  if (effort && !efforts.includes(effort)) {
    throw new PairWatchError('input', `${cliTitles[cli]} has no effort "${effort}".`, `Use ${efforts.join(', ')}.`);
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
