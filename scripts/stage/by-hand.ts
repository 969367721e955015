import { EventEmitter, once } from 'node:events';
import * as z from 'zod';
import type { ModelRequest, Script, Step } from '../../src/demo/model';

export interface Pending {
  id: number;
  request: ModelRequest;
  answer(step: Step): void;
}

const text = z.string();
const object = z.looseObject({});
const part = z.union([
  ...['say', 'shell', 'read', 'plan'].map((name) => z.strictObject({ [name]: text })),
  ...['answer', 'raw'].map((name) => z.strictObject({ [name]: object })),
  z.strictObject({ write: z.strictObject({ path: text, content: text }) }),
  z.strictObject({ tool: text, input: object, server: text.optional() }),
  z.strictObject({ question: z.looseObject({ question: text, options: z.array(text) }) }),
]);
const failure = z.looseObject({ error: z.enum(['authentication', 'model-missing', 'quota', 'server']) });
const reply = z.union([part, z.array(part).min(1), failure]);
const LONGEST_TEXT = 6000;

export function checkReply(given: unknown): Step {
  if (reply.safeParse(given).success) return given as Step;
  throw new Error(`Nothing was sent: ${JSON.stringify(given)} is not a reply. stage reply --help lists the forms.`);
}

/** Holds the model's requests until someone answers them. */
export class ByHand {
  private readonly waiting = new Set<Pending>();
  private readonly arrivals = new EventEmitter();
  private count = 0;

  readonly script: Script = (request, signal) =>
    new Promise((resolve) => {
      const answer = (step: Step): void => {
        this.waiting.delete(pending);
        resolve(step);
      };
      const pending = { id: ++this.count, request, answer };
      this.waiting.add(pending);
      signal?.addEventListener('abort', () => this.waiting.delete(pending));
      this.arrivals.emit('request');
    });

  /** The requests that fit, oldest first, as soon as there is one. Empty if none comes in time. */
  async find(fits: (pending: Pending) => boolean, seconds: number): Promise<Pending[]> {
    const signal = AbortSignal.timeout(seconds * 1000);
    const found = (): Pending[] => [...this.waiting].filter(fits);
    while (found().length === 0 && !signal.aborted) await once(this.arrivals, 'request', { signal }).catch(() => {});
    return found();
  }
}

const roleOf = ({ kind }: ModelRequest): string => (kind === 'headless' ? 'reviewer' : 'seat');

export function named(which: string | undefined): (pending: Pending) => boolean {
  return ({ id, request }) => {
    if (which === undefined) return true;
    if (/^\d+$/.test(which)) return id === Number(which);
    return ['seat', 'reviewer'].includes(which) ? which === roleOf(request) : request.cwd.includes(which);
  };
}

export function describe({ id, request }: Pending, full = false): string {
  const { cli, model, cwd, step, message, results } = request;
  const shown = (whole: string): string =>
    full || whole.length <= LONGEST_TEXT
      ? whole
      : `${whole.slice(0, LONGEST_TEXT / 2)}\n[… stage pending --full shows the rest …]\n${whole.slice(-LONGEST_TEXT / 2)}`;
  return [
    `== Request ${id}: ${roleOf(request)}, ${cli} (${model}) ${cwd}`,
    ...results.map((result) => `-- Tool result\n${shown(result)}`),
    ...(step === 0 || full ? [`-- Message\n${shown(message)}`] : []),
  ].join('\n');
}
