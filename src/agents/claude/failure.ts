import type { FailureCause, ModelFailure } from '../../core/candidate';

const BY_CODE: Record<string, FailureCause> = {
  authentication_failed: 'authentication',
  oauth_org_not_allowed: 'authentication',
  account_on_hold: 'authentication',
  verification_required: 'authentication',
  cloud_credential_error: 'authentication',
  model_not_found: 'model-missing',
  billing_error: 'quota',
  rate_limit: 'quota',
};

/** `code` is Claude Code's own name for the API error. */
export function modelFailure(code: string | undefined, message: string | undefined): ModelFailure {
  return { cause: BY_CODE[code ?? ''] ?? 'other', message: message || code || 'Claude Code gave no reason.' };
}
