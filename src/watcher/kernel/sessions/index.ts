import { agents } from '../../../agents';
import type { SeatHost, ToolCall } from '../../../agents/agent';
import type { Chat, ChatId } from '../../../agents/chat';
import { candidateOf } from '../../../core/progress';
import type { Seat } from '../../../core/state';
import type { Environment } from '../../../system/environment';
import { findRepository } from '../../../system/git';
import type { Sessions, Watcher } from '../workflow';
import type { KnownChat, Session, SessionEvent } from './session';

const STAY_MS = 30 * 60_000;

export class SessionDispatcher implements Sessions {
  readonly chats = new Map<string, KnownChat>();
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
        return watcher.repo(watcher.task(seat.task)).env;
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

  async beforeTool(session: Session, call: ToolCall): Promise<string | undefined> {
    for (const workflow of this.watcher.workflows) {
      const refusal = await workflow.beforeTool?.(this.watcher, session, call);
      if (!refusal) continue;
      this.emit(session, { type: 'tool-refused', call });
      return refusal;
    }
    return undefined;
  }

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
