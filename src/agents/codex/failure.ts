import * as z from 'zod';
import type { FailureCause, ModelFailure } from '../../core/candidate';
import type { RateLimits, TurnError } from './protocol';

const causes: Record<string, FailureCause> = {
  unauthorized: 'authentication',
  modelNotFound: 'model-missing',
  usageLimitExceeded: 'quota',
  apiKeySpendLimitExceeded: 'quota',
  projectSpendLimitExceeded: 'quota',
  organizationSpendLimitExceeded: 'quota',
};
const httpFailure = z.record(z.string(), z.object({ httpStatusCode: z.number().nullish() }));

export function classifyFailure(error: TurnError | null | undefined, limits?: RateLimits): ModelFailure {
  const { message = 'Codex gave no reason.', codexErrorInfo: info } = error ?? {};
  const [http] = Object.values(httpFailure.safeParse(info).data ?? {});
  if (http?.httpStatusCode === 401) return { cause: 'authentication', message };
  // With a ChatGPT login, a model outside the plan is a plain 400.
  if (/model is not supported when using Codex/.test(message)) return { cause: 'model-missing', message };
  const cause = (typeof info === 'string' && causes[info]) || 'other';
  return { cause, message, resetsAt: cause === 'quota' ? resetOf(limits) : undefined };
}

/** When the last of the spent windows opens again. */
function resetOf(limits?: RateLimits): number | undefined {
  const spent = [limits?.primary, limits?.secondary].filter((window) => window && window.usedPercent >= 100);
  const latest = Math.max(...spent.map((window) => (window?.resetsAt ?? 0) * 1000));
  return latest > Date.now() ? latest : undefined;
}
