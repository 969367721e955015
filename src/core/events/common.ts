import * as z from 'zod';
import { fallbackCauses } from '../candidate';

/** An event of one task. */
export function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; task: z.ZodString } & Shape> {
  return z.object({ type: z.literal(type), task: z.string(), ...shape });
}

export const text = z.string();
export const texts = z.array(z.string());

export const errorSchema = z.object({
  kind: z.enum(['input', 'prerequisite', 'refused', 'failed', 'timeout']),
  message: text,
  hint: text.optional(),
});

export const failureSchema = z.object({
  cause: z.enum([...fallbackCauses, 'other']),
  message: text,
  resetsAt: z.number().optional(),
});

export const questionSchema = z.object({
  question: text,
  options: texts,
  detail: text.optional(),
  multiSelect: z.boolean().optional(),
  freeText: z.boolean(),
});
