import type { SeatEvent } from '../agent';

export type TurnStarter = Extract<SeatEvent, { type: 'turn-started' }>['by'];
export type TurnEnd = Extract<SeatEvent, { type: 'turn-ended' }>;

export interface ClaudeTurn {
  /** Claude Code's prompt id. */
  id: string;
  by: TurnStarter;
  /** The transcript has caught up with its start, and so with the message that began it. */
  recorded?: boolean;
  /** How it ends unless more happens; until then, an end is an interruption. */
  ending?: TurnEnd;
  /** It has left work in the background that will wake the CLI again. */
  pausing?: boolean;
  /** It reported or asked, so a command that it left running is not what it waits for. */
  spoke?: boolean;
}

/** Hooks are prompt but miss things; the transcript is whole but late. Each turn is told once, by whichever is first. */
export class Turns {
  current: ClaudeTurn | undefined;
  /** The model has stopped, but background work will wake it. */
  paused: ClaudeTurn | undefined;
  lastEnd: TurnEnd | undefined;
  private readonly seen = new Set<string>();

  constructor(private readonly emit: (event: SeatEvent) => void) {}

  begin(id: string, by: TurnStarter): void {
    if (this.seen.has(id)) return;
    this.seen.add(id);
    // Hooks can run ahead of the transcript, so being overtaken is no sign of an interruption.
    if (this.current) {
      this.current.ending ??= { type: 'turn-ended', outcome: 'completed' };
      this.end();
    }
    const continued = by === 'other' ? this.paused : undefined;
    this.paused = undefined;
    this.current = { id, by: continued?.by ?? by, spoke: continued?.spoke };
    if (!continued) this.emit({ type: 'turn-started', by });
  }

  /** Ends the current turn, or the wait of a paused one. */
  end(): void {
    const turn = this.current ?? this.paused;
    if (!turn) return;
    this.paused = turn.pausing && turn === this.current ? turn : undefined;
    this.current = undefined;
    if (this.paused) return;
    this.lastEnd = turn.ending ?? { type: 'turn-ended', outcome: 'interrupted' };
    this.emit(this.lastEnd);
  }

  /** For a watcher that has just arrived. */
  announce(): void {
    const open = this.current ?? this.paused;
    if (open) this.emit({ type: 'turn-started', by: open.by });
    else if (this.lastEnd) this.emit(this.lastEnd);
  }
}
