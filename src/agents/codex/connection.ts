import type * as z from 'zod';
import { PairWatchError } from '../../core/errors';
import { parseFields } from '../transcript/values';
import {
  envelope,
  type Notification,
  notification,
  type RequestId,
  type ServerRequest,
  serverRequest,
} from './protocol';

/** Opening a thread waits for the user's own MCP servers. */
const ANSWER_LIMIT_MS = 120_000;
const STREAMS = [
  'item/agentMessage/delta',
  'item/commandExecution/outputDelta',
  'item/reasoning/summaryTextDelta',
  'item/reasoning/textDelta',
  'item/plan/delta',
  'turn/diff/updated',
];

/** The server answered, and did not do what was asked. */
export class Refusal extends PairWatchError {}

export interface Transport {
  send(text: string): void;
  close(): void;
}

/** A client of one app-server. Its JSON-RPC has no `jsonrpc` field and no framing of its own. */
export class Connection {
  onNotification: (notification: Notification) => void = () => {};
  onRequest: (request: ServerRequest) => void = () => {};
  /** Resolves, with the reason, when the server has gone or `close` was called. */
  readonly closed: Promise<PairWatchError>;
  private readonly waiting = new Map<RequestId, (answer: z.infer<typeof envelope> | PairWatchError) => void>();
  private announceClosed: (reason: PairWatchError) => void = () => {};
  private failure?: PairWatchError;
  private lastId = 0;

  constructor(private readonly transport: Transport) {
    this.closed = new Promise((resolve) => {
      this.announceClosed = resolve;
    });
  }

  async initialize(): Promise<void> {
    await this.call('initialize', {
      clientInfo: { name: 'pair_watch', title: 'Pair Watch', version: '1' },
      capabilities: { experimentalApi: true, optOutNotificationMethods: STREAMS },
    });
    this.transport.send(JSON.stringify({ method: 'initialized' }));
  }

  async ask<Answer>(schema: z.ZodType<Answer>, method: string, params: object): Promise<Answer> {
    const answer = schema.safeParse(await this.call(method, params));
    if (answer.success) return answer.data;
    throw new PairWatchError(
      'prerequisite',
      `Codex answered ${method} in a form that this version of Pair Watch cannot read.`,
      'Update Pair Watch, and run pair-watch doctor.',
      { cause: answer.error },
    );
  }

  call(method: string, params: object): Promise<unknown> {
    if (this.failure) return Promise.reject(this.failure);
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => this.waiting.get(id)?.(new PairWatchError('timeout', `Codex did not answer ${method} in time.`)),
        ANSWER_LIMIT_MS,
      );
      this.waiting.set(id, (answer) => {
        clearTimeout(timer);
        this.waiting.delete(id);
        if (answer instanceof PairWatchError) reject(answer);
        else if (answer.error) reject(new Refusal('failed', `Codex refused ${method}: ${answer.error.message}`));
        else resolve(answer.result);
      });
      this.transport.send(JSON.stringify({ id, method, params }));
    });
  }

  reply(id: RequestId, result: object): void {
    this.transport.send(JSON.stringify({ id, result }));
  }

  /** For the transport. What we do not know is passed over: the terminal UI gets the same messages. */
  receive(text: string): void {
    if (this.failure) return;
    const message = parseFields(text);
    const head = envelope.safeParse(message).data;
    if (head?.id === undefined) {
      const known = notification.safeParse(message).data;
      if (known) this.onNotification(known);
    } else if (head.method) {
      const known = serverRequest.safeParse(message).data;
      if (known) this.onRequest(known);
    } else {
      this.waiting.get(head.id)?.(head);
    }
  }

  close(reason = 'The connection to Codex has closed.'): void {
    if (this.failure) return;
    this.failure = new PairWatchError('failed', reason);
    this.transport.close();
    for (const settle of this.waiting.values()) settle(this.failure);
    this.announceClosed(this.failure);
  }
}
