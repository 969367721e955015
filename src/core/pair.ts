import type { Cli } from './candidate';

/** The two CLIs of a loop or a duet, whatever others there are. */
export const pair = ['claude', 'codex'] as const satisfies Cli[];
export type PairCli = (typeof pair)[number];
