import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import * as z from 'zod';
import { PairWatchError } from '../../core/errors';
import { parseJson } from '../../core/json';
import { logError } from '../../system/log';
import { isAlive } from '../../system/processes';
import type { Message } from '../agent';
import type { LoggedHook, SeatFiles } from './files';
import { isInOutbox, outboxIds, postToOutbox, withdrawFromOutbox } from './outbox';
import { SENDER } from './records';

/** Claude Code silently drops what exceeds a burst of 30, refilled by one in 2 s. We stay inside that. */
const BURST = 25;
const REFILL_MS = 2500;
/** A message that the transcript has not shown as queued by then goes by the outbox. */
const ACCEPT_MS = 8000;

const Sent = z.object({ id: z.string(), digest: z.string(), at: z.number(), fromPerson: z.boolean().optional() });
type Sent = z.infer<typeof Sent> & { queued?: boolean };

const digestOf = (text: string): string => createHash('sha256').update(text.trim()).digest('hex');

/** With no session_id, a /clear at this very moment does not drop it. */
export function inboxLine(id: string, content: string): string {
  return `${JSON.stringify({ type: 'user', from: SENDER, msg_id: id, message: { role: 'user', content } })}\n`;
}

/**
 * Sends each message once. The socket never answers, and a queued message is recorded without its id, so each send is
 * logged first and then matched to the transcript by its text.
 */
export class Inbox {
  private readonly sent: Sent[];
  private readonly delivered = new Set<string>();
  private readonly inOrder = pLimit(1);
  private readonly closed = new AbortController();
  private cli: LoggedHook | undefined;

  /** `catchUp` reads the transcript to its end. */
  constructor(
    private readonly files: SeatFiles,
    private readonly catchUp: () => Promise<void>,
  ) {
    const lines = existsSync(files.sentLog) ? readFileSync(files.sentLog, 'utf8').split('\n') : [];
    this.sent = lines.flatMap((line) => parseJson(Sent, line) ?? []);
  }

  open(sessionStart: LoggedHook): void {
    this.cli = sessionStart;
  }

  close(): void {
    this.closed.abort();
  }

  isOurs(text: string): boolean {
    return outboxIds(text).length > 0 || this.sentAs(text).some(({ id }) => !this.delivered.has(id));
  }

  isFromPerson(text: string): boolean {
    return this.sentAs(text).some(({ fromPerson }) => fromPerson);
  }

  noteQueued(text: string, at: number): void {
    const match = this.sentAs(text).findLast((sent) => !sent.queued && sent.at <= at);
    if (!match) return;
    match.queued = true;
    withdrawFromOutbox(this.files, match.id);
  }

  noteDelivered(id: string): void {
    this.delivered.add(id);
  }

  wasDelivered(id: string): boolean {
    return this.delivered.has(id);
  }

  send(message: Message): Promise<void> {
    return this.inOrder(async () => {
      if (!this.cli || this.closed.signal.aborted || !isAlive(this.cli.cliPid)) {
        throw new PairWatchError('failed', 'Claude Code is not running, or has exited.', 'Resume the seat.');
      }
      const sent = this.sent.find(({ id }) => id === message.id) ?? (await this.post(message, this.cli.inbox));
      if (sent) this.followUp(message, sent).catch(logError);
      else postToOutbox(this.files, message);
    });
  }

  private sentAs(text: string): Sent[] {
    const digest = digestOf(text);
    return this.sent.filter((sent) => sent.digest === digest);
  }

  /** The line that the socket takes is no published contract, and an earlier watcher may have died before writing it. */
  private async followUp(message: Message, sent: Sent): Promise<void> {
    await sleep(Math.max(0, sent.at + ACCEPT_MS - Date.now()), undefined, { ref: false });
    await this.catchUp();
    if (this.closed.signal.aborted || sent.queued || this.delivered.has(message.id)) return;
    postToOutbox(this.files, message);
  }

  /** Resolves to undefined if the socket cannot be used. */
  private async post({ id, text, fromPerson }: Message, socket: string | undefined): Promise<Sent | undefined> {
    const isDeaf = this.sent.length > 0 && this.sent.every((sent) => !sent.queued && isInOutbox(this.files, sent.id));
    if (!socket || isDeaf || isInOutbox(this.files, id)) return undefined;
    const refilledAt = this.sent.reduce((time, { at }) => Math.max(time, at) + REFILL_MS, 0);
    const wait = refilledAt - (BURST - 1) * REFILL_MS - Date.now();
    if (wait > 0) await sleep(wait, undefined, { signal: this.closed.signal });
    const connection = connect(socket).on('error', () => connection.destroy());
    if (!(await once(connection, 'connect').catch(() => false))) return undefined;

    // Claude Code drops a message that repeats the one before it.
    const content = text + ' '.repeat(this.sentAs(text).length);
    const sent = { id, digest: digestOf(text), at: Date.now(), fromPerson };
    appendFileSync(this.files.sentLog, `\n${JSON.stringify(sent)}`, { mode: 0o600 });
    this.sent.push(sent);
    connection.resume().end(inboxLine(id, content));
    return sent;
  }
}
