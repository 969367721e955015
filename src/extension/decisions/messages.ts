// The mini build compiles no code at run time, which the panel's content security policy forbids.
import * as z from 'zod/mini';

const key = z.string();

const itemSchema = z.object({
  key,
  /** The task, and its repository when the window has several. */
  task: z.string(),
  goal: z.string(),
  seat: z.optional(z.string()),
  question: z.string(),
  detail: z.optional(z.string()),
  options: z.array(z.string()),
  multiSelect: z.boolean(),
  freeText: z.boolean(),
  openedAt: z.number(),
  deferred: z.boolean(),
  links: z.array(z.enum(['terminal', 'audit'])),
});

const closedItemSchema = z.object({
  key,
  task: z.string(),
  question: z.string(),
  answer: z.optional(z.string()),
  by: z.string(),
  closedAt: z.number(),
});

const replySchema = z.object({ chosen: z.array(z.number()), text: z.string() });

export const toPanelSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('inbox'), items: z.array(itemSchema), problems: z.array(z.string()) }),
  z.object({ type: z.literal('history'), items: z.array(closedItemSchema) }),
  /** The end of an `answer` or a `defer`. */
  z.object({ type: z.literal('outcome'), key, error: z.optional(z.string()) }),
  z.object({ type: z.literal('focus'), key }),
]);

export const fromPanelSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('answer'), key, reply: replySchema }),
  z.object({ type: z.literal('defer'), key }),
  z.object({ type: z.literal('open'), key, link: z.enum(['terminal', 'audit']) }),
]);

export type Item = z.infer<typeof itemSchema>;
export type ClosedItem = z.infer<typeof closedItemSchema>;
/** Options by their place in the list, and the person's own words. */
export type Reply = z.infer<typeof replySchema>;
export type ToPanel = z.infer<typeof toPanelSchema>;
export type FromPanel = z.infer<typeof fromPanelSchema>;
