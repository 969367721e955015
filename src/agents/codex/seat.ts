import { describeError } from '../../core/errors';
import { captureScreen, endSession, findPane, type Pane, watchPaneExit } from '../../system/tmux';
import type { Message, Seat, SeatEvent, SeatHost, SeatSpec } from '../agent';
import { HookPayload } from '../hook-payload';
import { describeExit } from '../program';
import type { Connection } from './connection';
import { Conversation, type SeatParts } from './conversation';
import { answerHook, releaseSeat } from './hooks';
import type { SeatNotes } from './notes';
import { Prompts } from './prompts';
import { endServer } from './seat-server';
import { passStartup } from './startup';

/** A server and the terminal UI that shows it. When either ends, so does the other. */
export class CodexSeat implements Seat {
  readonly conversation: Conversation;
  private readonly parts: SeatParts;
  private readonly released = new AbortController();
  private ending?: Promise<void>;
  private silent = false;

  constructor(
    spec: SeatSpec,
    private readonly host: SeatHost,
    connection: Connection,
    notes: SeatNotes,
  ) {
    const emit = (event: SeatEvent): void => {
      if (!this.released.signal.aborted) host.emit(event);
    };
    this.parts = { spec, connection, notes, emit, prompts: new Prompts(notes, emit) };
    this.conversation = new Conversation(this.parts);
  }

  /** Watches the pane and the server from here on, and announces readiness. */
  watch(pane: Pane): void {
    const { spec, connection, notes, prompts, emit } = this.parts;
    const { signal } = this.released;
    prompts.closeForgotten(notes.value.ready ? undefined : /-startup-/);
    signal.addEventListener(
      'abort',
      watchPaneExit(spec.tmuxSocket, pane, () => this.exited(pane)),
    );
    void connection.closed.then(({ message }) => this.exited(pane, message));
    if (notes.value.ready) return;
    passStartup(this.parts, pane, signal)
      .then(() => {
        prompts.closeForgotten();
        notes.update({ ready: true });
        emit({ type: 'ready', untrusted: notes.value.untrusted, unhooked: notes.value.unhooked });
      })
      .catch((error: unknown) => this.exited(pane, describeError(error)));
  }

  deliver(message: Message): Promise<void> {
    return this.conversation.deliver(message);
  }

  answer(promptId: string, answers: string[]): Promise<void> {
    return this.parts.prompts.answer(promptId, answers);
  }

  interrupt(): Promise<void> {
    return this.conversation.interrupt();
  }

  async hook(payload: unknown): Promise<unknown> {
    const known = HookPayload.safeParse(payload).data;
    if (!known) return {};
    const isPrompt = known.hook_event_name === 'UserPromptSubmit';
    if (isPrompt && !(await this.conversation.promptedIn(known.session_id))) return {};
    return answerHook(known, this.host);
  }

  /** A thread does not open until Codex has our tools, so there is nothing to wait for. */
  toolsListed(): void {}

  stop(): Promise<void> {
    this.silent = true;
    return this.end();
  }

  detach(): void {
    this.silent = true;
    this.released.abort();
    this.parts.connection.close();
    releaseSeat(this.parts.spec);
  }

  private end(): Promise<void> {
    const { spec, connection, notes } = this.parts;
    this.released.abort();
    this.ending ??= (async () => {
      // A server that is told to end first finishes its turn. One that hangs is killed all the same.
      const timer = setTimeout(() => connection.close(), 2000);
      await this.conversation.interrupt().catch(() => {});
      clearTimeout(timer);
      connection.close();
      await endSeat(spec, notes);
    })();
    return this.ending;
  }

  private async exited(pane: Pane, cause?: string): Promise<void> {
    if (this.released.signal.aborted) return;
    this.released.abort();
    const { tmuxSocket, id } = this.parts.spec;
    const lastScreen = await captureScreen(tmuxSocket, pane, 50).catch(() => '');
    let reason = cause ?? describeExit('codex', await findPane(tmuxSocket, id).catch(() => undefined));
    await this.end().catch((error: unknown) => {
      reason += ` ${describeError(error)}`;
    });
    if (!this.silent) this.host.emit({ type: 'exited', reason, lastScreen });
  }
}

export async function endSeat(spec: SeatSpec, notes: SeatNotes): Promise<void> {
  await Promise.all([endSession(spec.tmuxSocket, spec.id), endServer(spec, notes)]);
}
