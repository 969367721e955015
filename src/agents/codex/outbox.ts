import * as z from 'zod';
import { isImage } from '../../core/material';
import type { Message } from '../agent';
import { type Connection, Refusal } from './connection';
import { withoutMentions } from './mentions';
import type { SeatNotes } from './notes';
import { textInput } from './protocol';
import { clientIdOf } from './records';

const started = z.object({ turn: z.object({ id: z.string() }) });

/**
 * Hands each message over once. Codex would take the same id twice, and it holds a message that arrives mid-turn out of
 * its record until the next model call, or drops it if the turn is interrupted. Only that turn's end tells which.
 */
export class Outbox {
  private readonly recorded = new Set<string>();
  private readonly unrecorded = new Map<string, { message: Message; turnId: string; mayRepeat: boolean }>();

  constructor(
    private readonly connection: Connection,
    private readonly notes: SeatNotes,
    private readonly firstPrompt = '',
  ) {}

  has(id: string): boolean {
    return this.recorded.has(id);
  }

  confirm(id: string): void {
    this.recorded.add(id);
    this.unrecorded.delete(id);
    this.notes.remove('sent', id);
  }

  async deliver(message: Message, threadId: string, runningTurn: string | undefined): Promise<void> {
    if (this.recorded.has(message.id) || this.unrecorded.has(message.id)) return;
    if (!runningTurn) return this.send(message, threadId, true);
    const hold = (): void => void this.unrecorded.set(message.id, { message, turnId: runningTurn, mayRepeat: true });
    if (this.notes.value.sent.includes(message.id)) return hold();
    await this.send(message, threadId, true).catch((error: unknown) => {
      // A compaction or a review takes no message while it runs.
      if (!(error instanceof Refusal)) throw error;
      hold();
    });
  }

  /** Sends again what the turn dropped. Only once, since a hook of the user's may be refusing it. */
  async turnEnded(turnId: string, threadId: string): Promise<void> {
    for (const [id, held] of [...this.unrecorded]) {
      if (held.turnId !== turnId) continue;
      this.unrecorded.delete(id);
      this.notes.remove('sent', id);
      // If this fails too, the message stays unconfirmed, and is shown as such.
      if (held.mayRepeat) await this.send(held.message, threadId, false).catch(console.error);
    }
  }

  private async send(message: Message, threadId: string, mayRepeat: boolean): Promise<void> {
    const { text: whole, fromPerson } = message;
    const own = fromPerson ? whole : whole.startsWith(`${this.firstPrompt}\n`) ? this.firstPrompt : '';
    const text = own + (await withoutMentions(this.connection, whole.slice(own.length)));
    const images = message.attachments?.filter(isImage) ?? [];
    this.notes.add('sent', message.id);
    const { turn } = await this.connection.ask(started, 'turn/start', {
      threadId,
      input: [...textInput(text), ...images.map((path) => ({ type: 'localImage', path }))],
      clientUserMessageId: clientIdOf(message.id),
      turnTrigger: 'pair_watch',
    });
    this.unrecorded.set(message.id, { message, turnId: turn.id, mayRepeat });
  }
}
