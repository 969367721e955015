import pLimit from 'p-limit';
import { describeError } from '../../core/errors';
import type { Message, SeatEvent, SeatSpec } from '../agent';
import { AsyncQuestions } from './async-questions';
import type { Connection } from './connection';
import { classifyFailure } from './failure';
import { missedCall, senderOf, textOf, toolCallOf, toolEnded } from './items';
import type { SeatNotes } from './notes';
import { Outbox } from './outbox';
import type { Prompts } from './prompts';
import type { CodexTurn, ItemOf, Notification, RateLimits, RequestId, ServerRequest, ThreadItem } from './protocol';
import { messageIdOf } from './records';
import { relayOf } from './requests';
import { adoptThread, history, isConversation, joinThread, lastTurn, readThread, replyOf } from './threads';
import { tokensOf, windowsOf } from './usage';

export interface SeatParts {
  spec: SeatSpec;
  connection: Connection;
  notes: SeatNotes;
  prompts: Prompts;
  emit(event: SeatEvent): void;
}

/** Follows the thread that the seat is on, and turns what happens there into neutral events. */
export class Conversation {
  /** Notifications, deliveries and the reading of history take turns, so each sees the whole effect of the last. */
  private readonly inOrder = pLimit(1);
  private readonly outbox: Outbox;
  private readonly runningTools = new Map<string, ThreadItem>();
  private readonly questions: AsyncQuestions;
  /** A turn that ends while the thread is being joined is both read and notified. */
  private lastEnded?: string;
  private limits?: RateLimits;
  private threadId = '';
  private turn?: { id: string; announced: boolean };

  constructor(private readonly parts: SeatParts) {
    const { connection, notes, prompts } = parts;
    this.questions = new AsyncQuestions(prompts, (message) => this.deliver(message));
    this.outbox = new Outbox(connection, notes, parts.spec.firstPrompt);
    // A seat that can no longer be followed must not look alive.
    const handle = (job: () => Promise<void> | void): void =>
      void this.inOrder(job).catch((error: unknown) => connection.close(describeError(error)));
    connection.onNotification = (notification) => handle(() => this.notified(notification));
    connection.onRequest = (request) => handle(() => this.asked(request));
  }

  /** Reads what the earlier threads hold, then follows the last. `live`: its last turn ran in this server. */
  async begin(threads: string[], live: boolean): Promise<void> {
    await this.inOrder(async () => {
      for (const threadId of threads.slice(0, -1)) {
        // The person may have deleted a thread that the seat has left.
        await this.readHistory(threadId).catch(() => {});
      }
      await this.follow(threads.at(-1) ?? '', live);
    });
    // Codex repeats its open requests to a client that joins, and this waits behind them.
    await this.inOrder(() => {});
  }

  /**
   * Whether a prompt belongs to the conversation, and not to a title or a side chat. /resume in the terminal sends no
   * notification, so that move is followed here.
   */
  async promptedIn(threadId: string): Promise<boolean> {
    if (threadId === this.threadId) return true;
    const { connection, notes } = this.parts;
    if (!(await readThread(connection, threadId).then(isConversation, () => false))) return false;
    await this.inOrder(async () => {
      if (threadId === this.threadId) return;
      if (!notes.value.threads.includes(threadId)) notes.update({ since: Date.now() });
      await this.follow(threadId, true);
    });
    return true;
  }

  deliver(message: Message): Promise<void> {
    return this.inOrder(async () => {
      if (this.outbox.has(message.id)) this.parts.emit({ type: 'message-delivered', id: message.id });
      else await this.outbox.deliver(message, this.threadId, this.turn?.id);
    });
  }

  async interrupt(): Promise<void> {
    const { connection } = this.parts;
    const { threadId, turn } = await this.inOrder(() => ({ threadId: this.threadId, turn: this.turn }));
    // It is refused when the turn has ended meanwhile.
    if (turn) await connection.call('turn/interrupt', { threadId, turnId: turn.id }).catch(() => {});
    // An interrupt leaves the turn's commands running.
    await connection.call('thread/backgroundTerminals/clean', { threadId });
  }

  private async follow(threadId: string, live: boolean): Promise<void> {
    const { connection, spec, notes, emit } = this.parts;
    if (notes.value.threads.at(-1) !== threadId) await adoptThread(connection, spec, threadId);
    const { thread, model, reasoningEffort } = await joinThread(connection, threadId);
    notes.add('threads', threadId);
    if (this.turn?.announced) emit({ type: 'turn-ended', outcome: 'interrupted' });
    this.turn = undefined;
    this.threadId = threadId;
    this.questions.closeAll();
    emit({ type: 'session', id: threadId, transcript: thread.path ?? '', model, effort: reasoningEffort ?? undefined });

    // Read first: if the turn had ended by then, the history that follows holds all of it.
    const last = live ? await lastTurn(connection, threadId) : undefined;
    const isRunning = last?.status === 'inProgress';
    if (last) this.turn = { id: last.id, announced: !isRunning && last.id === notes.value.turn };
    if (last?.items.length) this.announceTurn(last.items[0]);
    await this.readHistory(threadId);
    this.questions.raise();
    if (last && !isRunning) await this.turnEnded(last);
  }

  private async readHistory(threadId: string): Promise<void> {
    for await (const { item, at } of history(this.parts.connection, threadId)) {
      if (at >= this.parts.notes.value.since) this.recorded(item);
      else if (item.type === 'userMessage') this.confirm(item);
    }
  }

  private async notified({ method, params }: Notification): Promise<void> {
    const { emit, prompts, notes } = this.parts;
    if (method === 'serverRequest/resolved') return prompts.close(this.promptId(params.requestId));
    if (method === 'account/rateLimits/updated') {
      this.limits = params.rateLimits;
      return emit({ type: 'limits', windows: windowsOf(params.rateLimits) });
    }
    if (method === 'thread/started') {
      const { thread } = params;
      if (isConversation(thread) && !notes.value.threads.includes(thread.id)) await this.follow(thread.id, true);
      return;
    }
    if (params.threadId !== this.threadId) {
      // A turn can outlast the person's move to another thread.
      if (method === 'item/completed' && params.item.type === 'userMessage') this.confirm(params.item);
      if (method === 'turn/completed') await this.outbox.turnEnded(params.turn.id, this.threadId);
      return;
    }
    switch (method) {
      case 'turn/started':
        if (![this.turn?.id, this.lastEnded].includes(params.turn.id))
          this.turn = { id: params.turn.id, announced: false };
        return;
      case 'turn/completed':
        if (params.turn.id !== this.lastEnded) await this.turnEnded(params.turn);
        return;
      case 'item/started':
        return this.itemStarted(params.item);
      case 'item/completed':
        return this.itemCompleted(params.item);
      case 'error':
        if (params.willRetry) emit({ type: 'retrying', message: params.error.message });
        return;
      case 'thread/tokenUsage/updated':
        return emit({ type: 'usage', tokens: tokensOf(params.tokenUsage.total) });
    }
  }

  private asked(request: ServerRequest): void {
    const { result, ...prompt } = relayOf(request, this.runningTools);
    this.parts.prompts.raise({ id: this.promptId(request.id), ...prompt }, (answers) =>
      this.parts.connection.reply(request.id, result(answers)),
    );
  }

  private promptId(requestId: RequestId): string {
    return `${this.parts.notes.value.launch}-${requestId}`;
  }

  /** Only a turn's first item tells who began it. */
  private announceTurn(first: ThreadItem | undefined): void {
    if (!this.turn || this.turn.announced) return;
    this.turn.announced = true;
    this.parts.emit({ type: 'turn-started', by: senderOf(first) });
    this.parts.notes.update({ turn: this.turn.id });
  }

  private async turnEnded(turn: CodexTurn): Promise<void> {
    if (!this.turn) return;
    // The turn of a /review ends under another id than it started with.
    const { id: startedAs } = this.turn;
    this.lastEnded = turn.id;
    this.announceTurn(undefined);
    this.turn = undefined;
    this.parts.emit(
      turn.status === 'failed'
        ? { type: 'turn-ended', outcome: 'failed', failure: classifyFailure(turn.error, this.limits) }
        : {
            type: 'turn-ended',
            outcome: turn.status === 'completed' ? 'completed' : 'interrupted',
            reply: replyOf(turn),
          },
    );
    for (const id of new Set([startedAs, turn.id])) await this.outbox.turnEnded(id, this.threadId);
  }

  private itemStarted(item: ThreadItem): void {
    // A thread that is too long is compacted before the message that begins the turn.
    if (item.type !== 'other') this.announceTurn(item);
    const call = toolCallOf(item);
    if (!call) return;
    this.runningTools.set(call.id, item);
    this.parts.emit({ type: 'tool-started', call });
  }

  private itemCompleted(item: ThreadItem): void {
    if (item.type === 'other') return;
    this.announceTurn(item);
    this.runningTools.delete(item.id);
    const ended = toolEnded(item);
    if (ended) this.parts.emit(ended);
    this.recorded(item);
    this.questions.raise([item.id]);
  }

  /** What an item means for good, whether it is seen as it happens or read from history. */
  private recorded(item: ThreadItem): void {
    const { emit } = this.parts;
    const missed = missedCall(item);
    if (missed) emit(missed);
    if (item.type === 'agentMessage') this.questions.note(item);
    if (item.type !== 'userMessage') return;
    this.confirm(item);
    if (senderOf(item) !== 'human' || this.questions.takeTerminalAnswer(textOf(item))) return;
    emit({ type: 'human-typed', id: item.clientId ?? item.id, text: textOf(item) });
    this.questions.closeAll();
  }

  private confirm(item: ItemOf<'userMessage'>): void {
    const id = messageIdOf(item.clientId);
    if (!id) return;
    if (!this.questions.takeOwnAnswer(id)) this.parts.emit({ type: 'message-delivered', id });
    this.outbox.confirm(id);
  }
}
