import * as z from 'zod';
import { PairWatchError } from '../../../core/errors';
import type { Seat } from '../../../core/state';
import type { SeatTool, Watcher } from '../workflow';

/** A tool for seats, whose input is validated before `call` sees it. */
export function seatTool<Schema extends z.ZodType>(
  name: string,
  description: string,
  input: Schema,
  call: (watcher: Watcher, seat: Seat, input: z.output<Schema>, callId: string) => Promise<string> | string,
): SeatTool {
  return {
    name,
    description,
    input,
    call(watcher, seat, given, callId) {
      const parsed = input.safeParse(given ?? {});
      if (parsed.success) return call(watcher, seat, parsed.data, callId);
      throw new PairWatchError(
        'input',
        `The input is not valid:\n${z.prettifyError(parsed.error)}\n`,
        `Call ${name} again.`,
      );
    },
  };
}
