import * as z from 'zod';
import type { FailureCause, ModelFailure } from '../../core/candidate';
import type { TurnError } from './protocol';

const causes: Record<string, FailureCause> = {
  unauthorized: 'authentication',
  modelNotFound: 'model-missing',
  usageLimitExceeded: 'quota',
  apiKeySpendLimitExceeded: 'quota',
  projectSpendLimitExceeded: 'quota',
  organizationSpendLimitExceeded: 'quota',
};
const httpFailure = z.record(z.string(), z.object({ httpStatusCode: z.number().nullish() }));

export function classifyFailure(error: TurnError | null | undefined): ModelFailure {
  const { message = 'Codex gave no reason.', codexErrorInfo: info } = error ?? {};
  const [http] = Object.values(httpFailure.safeParse(info).data ?? {});
  if (http?.httpStatusCode === 401) return { cause: 'authentication', message };
  // With a ChatGPT login, a model outside the plan is a plain 400.
  if (/model is not supported when using Codex/.test(message)) return { cause: 'model-missing', message };
  return { cause: (typeof info === 'string' && causes[info]) || 'other', message };
}
