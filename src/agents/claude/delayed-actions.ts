import { logError } from '../../system/log';

/** False while it does not hold. A change from one text to another starts the wait again. */
type Condition = string | boolean | undefined;

/** Acts on a condition once it has held for a while. With no condition holding, no timer runs. */
export class DelayedActions {
  private readonly waiting = new Map<string, { condition: Condition; timer: NodeJS.Timeout }>();

  /** `lookAgain` states every condition afresh. It runs before and after each action. */
  constructor(private readonly lookAgain: () => Promise<void>) {}

  when(name: string, condition: Condition, ms: number, act: () => unknown): void {
    const earlier = this.waiting.get(name);
    if (earlier?.condition === condition) return;
    clearTimeout(earlier?.timer);
    this.waiting.delete(name);
    if (!condition) return;
    const settle = async (): Promise<void> => {
      await this.lookAgain();
      if (this.waiting.get(name)?.timer !== timer) return;
      await act();
      await this.lookAgain();
    };
    const timer = setTimeout(() => void settle().catch(logError), ms);
    this.waiting.set(name, { condition, timer });
  }

  clear(): void {
    for (const { timer } of this.waiting.values()) clearTimeout(timer);
    this.waiting.clear();
  }
}
