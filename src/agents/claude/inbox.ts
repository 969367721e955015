import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import * as z from 'zod';
import { PairWatchError } from '../../core/errors';
import { parseJson } from './json';
import { SENDER } from './records';

/** Claude Code silently drops what exceeds a burst of 30, refilled by one in 2 s. We stay inside that. */
const BURST = 25;
const REFILL_MS = 2500;
/** A message that the transcript has not shown as queued by then never arrived. */
const ACCEPT_MS = 5000;

const Sent = z.object({ id: z.string(), digest: z.string(), at: z.number() });
type Sent = z.infer<typeof Sent> & { queued?: boolean };

const digestOf = (text: string): string => createHash('sha256').update(text.trim()).digest('hex');

/**
 * Sends each message once. The socket never answers, and a queued message is recorded without its id, so each send is
 * logged first and then matched to the transcript by its text.
 */
export class Inbox {
  socket: string | undefined;
  private readonly sent: Sent[];
  private readonly delivered = new Set<string>();
  private readonly inOrder = pLimit(1);

  /** `catchUp` reads the transcript to its end. */
  constructor(
    private readonly log: string,
    private readonly catchUp: () => Promise<void>,
  ) {
    const lines = existsSync(log) ? readFileSync(log, 'utf8').split('\n') : [];
    this.sent = lines.flatMap((line) => parseJson(Sent, line) ?? []);
  }

  isOurs(text: string): boolean {
    const digest = digestOf(text);
    return this.sent.some((sent) => sent.digest === digest && !this.delivered.has(sent.id));
  }

  noteQueued(text: string, at: number): void {
    const digest = digestOf(text);
    const match = this.sent.findLast((sent) => !sent.queued && sent.digest === digest && sent.at <= at);
    if (match) match.queued = true;
  }

  noteDelivered(id: string): void {
    this.delivered.add(id);
  }

  wasDelivered(id: string): boolean {
    return this.delivered.has(id);
  }

  send({ id, text }: { id: string; text: string }): Promise<void> {
    return this.inOrder(async () => {
      if (await this.hasArrived(id)) return;
      const wait = this.nextSlot() - Date.now();
      if (wait > 0) await sleep(wait);
      await this.post(id, text);
    });
  }

  private async hasArrived(id: string): Promise<boolean> {
    const tries = this.sent.filter((sent) => sent.id === id);
    const arrived = (): boolean => this.delivered.has(id) || tries.some(({ queued }) => queued);
    const last = tries.at(-1);
    if (!last) return arrived();
    for (await this.catchUp(); !arrived() && Date.now() < last.at + ACCEPT_MS; await this.catchUp()) await sleep(100);
    return arrived();
  }

  private nextSlot(): number {
    const refilledAt = this.sent.reduce((time, { at }) => Math.max(time, at) + REFILL_MS, 0);
    return refilledAt - (BURST - 1) * REFILL_MS;
  }

  private async post(id: string, content: string): Promise<void> {
    if (!this.socket) throw new PairWatchError('failed', 'Claude Code has no inbox open.');
    const connection = connect(this.socket);
    try {
      await once(connection, 'connect');
      const sent = { id, digest: digestOf(content), at: Date.now() };
      appendFileSync(this.log, `\n${JSON.stringify(sent)}`, { mode: 0o600 });
      this.sent.push(sent);
      // With no session_id, a /clear at this very moment does not drop it.
      connection.end(
        `${JSON.stringify({ type: 'user', from: SENDER, msg_id: id, message: { role: 'user', content } })}\n`,
      );
      await once(connection.resume(), 'finish');
      connection.on('error', () => connection.destroy()).unref();
    } catch (cause) {
      connection.destroy();
      throw new PairWatchError('failed', "Claude Code's inbox is closed.", 'Resume the seat.', { cause });
    }
  }
}
