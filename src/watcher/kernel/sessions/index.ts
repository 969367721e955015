import { agents } from '../../../agents';
import type { SeatHost, ToolCall } from '../../../agents/agent';
import type { Chat, ChatId } from '../../../agents/chat';
import { candidateOf } from '../../../core/progress';
import type { Seat } from '../../../core/state';
import type { Environment } from '../../../system/environment';
import { findRepository } from '../../../system/git';
import type { Watcher } from '../watcher';
import type { Session, SessionEvent } from './session';

export interface KnownChat {
  chat: Chat;
  /** Codex gives its hooks the whole environment, and MCP servers little. */
  env: Environment;
  /** A hook tells of a prompt at once, but not who wrote it. */
  lastPrompt?: ChatPrompt;
}

export interface ChatPrompt {
  text: string;
  at: number;
}

const STAY_MS = 30 * 60_000;

/** Passes what seats and chats do to the workflows, and the workflows' answers back. */
export class Sessions {
  /** Chats whose hooks have reached this process, by the CLI's id for them. */
  readonly chats = new Map<string, KnownChat>();
  /** Those that serve as seats. */
  readonly chatSeats = new Map<string, { seat: Seat; host: SeatHost }>();
  private readonly checkouts = new Map<string, Promise<string | undefined>>();

  constructor(private readonly watcher: Watcher) {}

  ofSeat(seat: Seat): Session {
    const { watcher } = this;
    return {
      id: seat.id,
      cli: candidateOf(seat).cli,
      transcript: seat.session?.transcript ?? '',
      seat,
      get env() {
        return watcher.site(watcher.task(seat.task)).env;
      },
    };
  }

  async ofChat(chat: Chat): Promise<Session> {
    const { session: id, cli, transcript } = chat;
    const seat = this.chatSeats.get(id)?.seat;
    if (seat) return { ...this.ofSeat(seat), chat };
    const env = this.chats.get(id)?.env ?? this.watcher.latestEnv;
    return { id, cli, transcript, env, chat, checkout: await this.checkoutOf(chat) };
  }

  async findChat({ cli, session }: ChatId, env: Environment): Promise<Chat | undefined> {
    return this.chats.get(session)?.chat ?? agents[cli].chats.find(session, env);
  }

  emit(session: Session, event: SessionEvent): void {
    for (const workflow of this.watcher.workflows) workflow.onEvent?.(this.watcher, session, event);
  }

  /** The first refusal, if there is one. */
  async beforeTool(session: Session, call: ToolCall): Promise<string | undefined> {
    for (const workflow of this.watcher.workflows) {
      const refusal = await workflow.beforeTool?.(this.watcher, session, call);
      if (!refusal) continue;
      this.emit(session, { type: 'tool-refused', call });
      return refusal;
    }
    return undefined;
  }

  /** All that the workflows have to tell the model at this point. */
  async textFor(point: 'beforePrompt' | 'afterTurn', session: Session): Promise<string | undefined> {
    const texts = await Promise.all(this.watcher.workflows.map((workflow) => workflow[point]?.(this.watcher, session)));
    return texts.filter(Boolean).join('\n\n') || undefined;
  }

  private checkoutOf({ session, cwd }: Chat): Promise<string | undefined> | undefined {
    const { watcher } = this;
    const { drift, sync } = watcher.lastConfiguration.own;
    // The plugin's hooks also fire in a seat that we launched, which has hooks of its own.
    const isSeat = [...watcher.state.seats.values()].some(
      (seat) => seat.session?.session === session && seat.process !== 'gone',
    );
    if (isSeat || !(drift || sync)) return undefined;
    // Hooks come and go, and each would otherwise have to start the watcher again.
    watcher.expectedUntil = Date.now() + STAY_MS;
    const found =
      this.checkouts.get(cwd) ??
      findRepository({ cwd, env: watcher.latestEnv }).then(
        ({ repository, checkout }) => (repository.commonDir === watcher.repository.commonDir ? checkout : undefined),
        () => undefined,
      );
    this.checkouts.set(cwd, found);
    return found;
  }
}
