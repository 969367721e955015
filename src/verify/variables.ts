import type { Environment } from '../system/environment';
import { isGrantedVariable } from './credentials';
import type { RunSettings } from './repo-context';
import { minimalEnvironment } from './secrets';

/** Only set-up is given the registries' credentials. */
export type Purpose = 'seat' | 'setup' | 'check';

/** Stricter than the test for what to blank out of a log, as a wrong guess here changes what a command does. */
const SECRET_NAME =
  /(^|_)(\w*TOKEN|\w*SECRET|\w*PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|COOKIE|(API|PRIVATE|ACCESS)?KEY(_ID|_BASE)?|AUTH|PASS|PAT)$|^(BW|OP)_SESSION|^SSH_AUTH_SOCK$/i;

/** The person's variables that a seat, or set-up in its worktree, does not get: those that look secret. */
export function hiddenFromSeat(env: Environment, run: RunSettings, purpose: Purpose): string[] {
  if (run.confinement !== 'sandbox') return [];
  return hiddenFromCheck(env, run, purpose).filter((name) => SECRET_NAME.test(name));
}

/** Those that a check, or set-up in its checkout, does not get: all that tools do not need. */
export function hiddenFromCheck(env: Environment, run: RunSettings, purpose: Purpose): string[] {
  const given = { ...minimalEnvironment(env, purpose === 'setup' ? 'setup' : 'check'), ...run.env };
  return Object.keys(env).filter((name) => !(name in given) && !isGrantedVariable(name, run.grants));
}

export function grantedVariables(env: Environment, { grants }: RunSettings): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => isGrantedVariable(name, grants)));
}
