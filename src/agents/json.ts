import type * as z from 'zod';

/** The CLIs' formats are young: what is torn or unknown is passed over. */
export function parseJson<Schema extends z.ZodType>(schema: Schema, text: string): z.infer<Schema> | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}
