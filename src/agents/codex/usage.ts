import type { LimitWindow } from '../../core/usage';
import type { RateLimits, TokenCount } from './protocol';

export function tokensOf({ totalTokens, cachedInputTokens }: TokenCount): number {
  return totalTokens - cachedInputTokens;
}

export function windowsOf({ primary, secondary }: RateLimits): LimitWindow[] {
  return [primary, secondary].flatMap((window) => {
    if (!window) return [];
    const { windowDurationMins, usedPercent, resetsAt } = window;
    return { minutes: windowDurationMins ?? undefined, usedPercent, resetsAt: resetsAt ? resetsAt * 1000 : undefined };
  });
}
