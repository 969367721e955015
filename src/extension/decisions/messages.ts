import * as z from 'zod/mini';
import type { Choice } from '../../core/questions';
import type { Prose } from '../prose';

export interface Item {
  key: string;
  /** The task's name, and its repository when the window has several. */
  task: string;
  seat?: string;
  question: Prose;
  /** The question's first words, for screen readers. */
  title: string;
  detail?: Prose;
  choices: Choice[];
  multiSelect: boolean;
  openedAt: number;
  deferred: boolean;
  links: ('terminal' | 'review')[];
}

export interface ClosedItem {
  key: string;
  task: string;
  question: string;
  answer?: string;
  by: string;
  closedAt: number;
}

const key = z.string();
const draft = z.object({ ticked: z.array(z.string()), text: z.string() });

/** What the person has ticked and typed so far. Choices go by their ids. */
export type Draft = z.infer<typeof draft>;

export type ToPanel =
  | { type: 'setup'; wide: boolean; drafts: Record<string, Draft> }
  | { type: 'inbox'; items: Item[]; problems: string[] }
  | { type: 'history'; items: ClosedItem[] }
  | { type: 'draft'; key: string; draft: Draft }
  /** The end of an `answer` or a `defer`. */
  | { type: 'outcome'; key: string; error?: string }
  | { type: 'focus'; key: string };

export const fromPanelSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('draft'), key, draft }),
  z.object({ type: z.literal('answer'), key, choice: z.optional(z.string()), draft }),
  z.object({ type: z.literal('defer'), key }),
  z.object({ type: z.literal('open'), key, link: z.enum(['terminal', 'review', 'wide']) }),
]);

export type FromPanel = z.infer<typeof fromPanelSchema>;
