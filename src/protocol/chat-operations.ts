import * as z from 'zod';
import { clis } from '../core/candidate';
import { operation } from './operation';

export const chatOperations = {
  hook: operation<object | null>()(
    "Tell of a chat's hook, and get what the hook should print. It is no tool of the model's.",
    ['chat'],
    z.strictObject({ cli: z.enum(clis), payload: z.unknown() }),
  ),
};
