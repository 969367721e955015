import type { SeatEvent, SeatPrompt } from '../agent';
import type { SeatNotes } from './notes';

type Answer = (answers: string[]) => Promise<void> | void;

/** The prompts that are open now, each with the way to answer it. */
export class Prompts {
  private readonly open = new Map<string, Answer>();

  constructor(
    private readonly notes: SeatNotes,
    private readonly emit: (event: SeatEvent) => void,
  ) {}

  raise(prompt: SeatPrompt, answer: Answer): void {
    if (this.open.has(prompt.id)) return;
    this.open.set(prompt.id, answer);
    this.notes.add('prompts', prompt.id);
    this.emit({ type: 'prompt-opened', prompt });
  }

  async answer(id: string, answers: string[]): Promise<void> {
    const answer = this.open.get(id);
    if (!answer) return;
    // Taken out first, so that our own answer is not reported as one given in the terminal.
    this.open.delete(id);
    try {
      await answer(answers);
    } catch (error) {
      this.open.set(id, answer);
      throw error;
    }
    this.notes.remove('prompts', id);
  }

  /** The prompt went away without us. */
  close(id: string, answers?: string[]): void {
    if (!this.open.delete(id)) return;
    this.emit({ type: 'prompt-closed', id, answers });
    this.notes.remove('prompts', id);
  }

  /** Closes what an earlier watcher announced and Codex no longer asks, apart from the ids that `spared` matches. */
  closeForgotten(spared?: RegExp): void {
    for (const id of this.notes.value.prompts) {
      if (this.open.has(id) || spared?.test(id)) continue;
      this.emit({ type: 'prompt-closed', id });
      this.notes.remove('prompts', id);
    }
  }
}
