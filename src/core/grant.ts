import * as z from 'zod';

/** Something that the sandbox withholds until the user grants it. */
export const grantSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('write'), path: z.string() }),
  z.strictObject({ kind: z.literal('socket'), path: z.string() }),
  z.strictObject({ kind: z.literal('port'), port: z.int() }),
  z.strictObject({ kind: z.literal('unconfined'), command: z.string() }),
]);
export type Grant = z.infer<typeof grantSchema>;
