import { type Candidate, type Cli, parseCandidate } from './candidate';
import defaults from './default-models.json';
import { type Configuration, SETTINGS_FILE } from './settings';

export interface Choice {
  candidates: Candidate[];
  source: string;
}

interface Lists {
  implementer?: Partial<Record<Cli, string[]>>;
  reviewer?: string[];
}

function sources({ settings, user }: Configuration): [string, Lists][] {
  return [
    [SETTINGS_FILE, settings],
    ['your configuration', user],
    ['defaults', defaults],
  ];
}

/** A choice that names a model or effort stands alone; a bare CLI picks that CLI's list. */
export function chooseImplementers(configuration: Configuration, asked?: string): Choice {
  const named = asked === undefined ? undefined : parseCandidate(asked);
  if (named?.model || named?.effort) return { candidates: [named], source: 'chosen at start' };
  for (const [source, { implementer = {} }] of sources(configuration)) {
    const written = named ? (implementer[named.cli] ?? []) : Object.values(implementer).flat();
    if (written.length > 0) return { candidates: [...new Set(written)].map(parseCandidate), source };
  }
  throw new Error('The default models name no implementer.');
}

/** The implementer's CLI comes first, so that the review runs on the subscription already in use. */
export function chooseReviewers(
  configuration: Configuration,
  implementer: Cli | undefined,
  asked?: string[],
): Candidate[] {
  const written = asked ?? sources(configuration).find(([, { reviewer }]) => reviewer)?.[1].reviewer ?? [];
  const candidates = [...new Set(written)].map(parseCandidate);
  return candidates.toSorted((a, b) => Number(b.cli === implementer) - Number(a.cli === implementer));
}
