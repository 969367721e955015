import type * as z from 'zod';

/** What one seat's credential reaches. */
export interface SeatEndpoint {
  tools: { name: string; description: string; input: z.ZodType }[];
  /** `input` is as the model sent it: the callee validates. A throw reaches the model as an error result. */
  callTool(name: string, input: unknown, callId: string | undefined): Promise<string>;
  toolsListed(launch: string | undefined): void;
  /** `signal` fires when the caller hangs up. A throw makes a hook program try again. */
  hook(payload: unknown, signal: AbortSignal): Promise<unknown>;
}
