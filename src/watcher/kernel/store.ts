import type { Entry, Event } from '../../core/events';
import type { State, StateMachine } from '../../core/state';
import { logError } from '../../system/log';
import { loadCheckpoint, saveCheckpoint } from './checkpoint';
import { type Journal, openJournal } from './journal';

/** Replaying fewer lines takes about as long as saving the state would. */
const CHECKPOINT_AFTER_LINES = 1000;

/** The state, and the only way to change it. */
export class Store {
  readonly state: State;
  /** Events that follow from the state. They are recorded before any listener hears of a change. */
  consequences: () => Event[] = () => [];
  private readonly journal: Journal;
  private readonly listeners = new Set<(events: Event[]) => void>();

  constructor(
    file: string,
    private readonly machine: StateMachine,
    private readonly giveUp: (cause: unknown) => void = exitWith,
  ) {
    const checkpoint = loadCheckpoint(file);
    const state = checkpoint?.state ?? machine.emptyState();
    this.state = state;
    this.journal = openJournal(file, (entry) => machine.fold(state, machine.parse(entry)), checkpoint?.position);
    const position = this.journal.opened;
    // Saved only now, while the state is a replay and nothing else.
    if (position.lines - (checkpoint?.position.lines ?? 0) >= CHECKPOINT_AFTER_LINES)
      saveCheckpoint(file, { state, position });
  }

  /** Records the events as one, then all that follows from them. */
  record(...events: Event[]): void {
    const recorded: Event[] = [];
    for (let next = events.length > 0 ? events : this.consequences(); next.length > 0; next = this.consequences()) {
      // What is written must be readable, and state must hold no more than a replay would give it.
      const entry = this.machine.parse({ at: Date.now(), events: next });
      this.append(entry);
      recorded.push(...next);
    }
    this.announce(recorded);
  }

  private append(entry: Entry): void {
    let isFolded = false;
    try {
      this.journal.append(entry, () => {
        isFolded = true;
        this.machine.fold(this.state, entry);
      });
    } catch (error) {
      // The state now holds what the journal does not, and only a replay mends that.
      if (isFolded) this.giveUp(error);
      throw error;
    }
  }

  /** Tells listeners of a change. With no events, it is in something that the journal does not hold. */
  announce(events: Event[] = []): void {
    for (const listener of [...this.listeners]) listener(events);
  }

  onChange(listener: (events: Event[]) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Resolves with the first truthy value of `look`, which is tried now and after every change. */
  until<Value>(look: () => Value | undefined | false, signal?: AbortSignal): Promise<Value> {
    return new Promise((resolve, reject) => {
      const finish = (settle: () => void): void => {
        stop();
        signal?.removeEventListener('abort', check);
        settle();
      };
      const check = (): void => {
        const value = look();
        if (value) finish(() => resolve(value));
        else if (signal?.aborted) finish(() => reject(signal.reason));
      };
      const stop = this.onChange(check);
      signal?.addEventListener('abort', check);
      check();
    });
  }
}

function exitWith(cause: unknown): never {
  logError(cause);
  process.exit(1);
}
