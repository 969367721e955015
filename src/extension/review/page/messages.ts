import * as z from 'zod/mini';
import type { Claim, Evidence } from '../../../core/audit';
import type { Prose } from '../../prose';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'idle' | 'busy';

/** Something that was found. With a `link`, it can be opened. */
export interface Proof {
  text: Prose;
  link?: { label: string; evidence: Evidence };
}

export interface Concern {
  tone: Tone;
  source: string;
  text: Prose;
  link?: Proof['link'];
  proofs: Proof[];
  /** What the reviewer's command printed when it was run. */
  output?: string;
}

export interface ShownClaim extends Pick<Claim, 'text' | 'fact'> {
  /** `disputed`: the reviewer objects to these words. */
  status: Claim['status'] | 'disputed';
  /** Its words are marked in the report. The others are listed below it. */
  marked: boolean;
  proofs: Proof[];
}

export interface ShownCheck {
  tone: Tone;
  name: string;
  result: string;
  notes: Proof[];
  links: NonNullable<Proof['link']>[];
}

export interface ShownFile {
  path: string;
  /** The path without characters that could disguise it. */
  shown: string;
  /** Such as "added" or "renamed from a.js". */
  change: string;
  added: number;
  removed: number;
  /** What speaks most against it, or else for it. */
  standing?: { tone: Tone; text: string; line?: number };
}

/** One round, judged. */
export interface ShownAudit {
  verdict: { tone: Tone; title: string; text: Prose; stale?: string };
  stages: { name: string; tone: Tone; text: string }[];
  concerns: Concern[];
  report: Prose;
  claims: ShownClaim[];
  checks: ShownCheck[];
  files: ShownFile[];
  round: number;
  rounds: { tone: Tone; text: string }[];
}

export const stepCommands = [
  'answer',
  'acceptGoal',
  'land',
  'openPullRequest',
  'message',
  'sendComments',
  'verify',
  'cancel',
  'override',
  'resume',
  'resumeLoop',
  'retire',
  'restore',
  'openTerminal',
  'openChanges',
  'auditSinceLastRound',
  'auditBranch',
] as const;

export interface Step {
  command: (typeof stepCommands)[number];
  label: string;
  primary?: boolean;
}

/** What the page says of the work as it is now, whichever round it shows. */
export interface Heading {
  title: string;
  state?: string;
  facts: string[];
  steps: Step[];
  warnings: string[];
  notes: string[];
  comments: { place: string; text: string }[];
}

/** Each part is sent when it changes. */
export interface PageState {
  /** Stored by the page, and given back by the editor after a reload. */
  reference: object;
  heading: Heading;
  /** A string says why there is none. */
  audit: ShownAudit | string;
  /** By path: false when the file was edited after it was viewed. */
  viewed: Record<string, boolean>;
  timeline: { at: number; text: string }[];
  /** A section to scroll to. */
  reveal: { section: 'timeline'; at: number };
}

const text = z.string();
const line = z.optional(z.number());
const evidence = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('diff'), text, path: text, line, side: z.optional(z.enum(['before', 'after'])) }),
  z.object({ kind: z.literal('log'), text, file: text, line }),
  z.object({ kind: z.literal('transcript'), text, file: text, line: z.number() }),
  z.object({ kind: z.literal('note'), text }),
]);

export const fromPageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('step'), command: z.enum(stepCommands) }),
  z.object({ type: z.literal('evidence'), evidence }),
  z.object({ type: z.literal('diff') }),
  z.object({ type: z.literal('comment'), index: z.number() }),
  z.object({ type: z.literal('round'), round: z.number() }),
  z.object({ type: z.literal('viewed'), path: text, viewed: z.boolean() }),
]);

export type FromPage = z.infer<typeof fromPageSchema>;
