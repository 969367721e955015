import * as z from 'zod';

/** The JSON Schema of what a model is to write, as tools and structured answers take it. */
export function jsonSchemaOf(schema: z.ZodType, io: 'input' | 'output' = 'output'): { type: 'object' } {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io });
  return { ...rest, type: 'object' };
}
