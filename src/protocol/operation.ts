import type * as z from 'zod';

/** A caller's role comes from its credential, never from its request. */
export type Role = 'user' | 'chat' | 'seat';

export interface Operation<Schema extends z.ZodType = z.ZodType, Result = unknown> {
  description: string;
  roles: Role[];
  input: Schema;
  /** Never set: it only carries the result's type. */
  output?: Result;
}

export type InputOf<Entry extends Operation> = z.input<Entry['input']>;
export type OutputOf<Entry> = Entry extends Operation<z.ZodType, infer Result> ? Result : never;

export function operation<Result>() {
  return <Schema extends z.ZodType>(description: string, roles: Role[], input: Schema): Operation<Schema, Result> => ({
    description,
    roles,
    input,
  });
}
