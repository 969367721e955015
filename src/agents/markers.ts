import type { Environment } from '../system/environment';
import type { ChatId } from './chat';

/** The variables that choose a CLI's account and history. A task keeps the values that it started with. */
export const profileVariables = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME'];

export function profileOf(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => profileVariables.includes(name)));
}

/** The environment with exactly this choice of account. */
export function withProfile(env: Environment, profile: Environment): Environment {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !profileVariables.includes(name))),
    ...profile,
  };
}

/** Whether this is the environment of a command that an agent CLI runs. */
export function isInsideAgent(env: Environment): boolean {
  return Boolean(env.CLAUDECODE || env.CODEX_THREAD_ID);
}

/** The chat whose shell has this environment. */
export function chatInside({
  CODEX_THREAD_ID: thread,
  CLAUDE_CODE_SESSION_ID: session,
}: Environment): ChatId | undefined {
  if (thread) return { cli: 'codex', session: thread };
  return session ? { cli: 'claude', session } : undefined;
}

/** Names the run of a CLI that a request to our tools comes from. */
export const LAUNCH_HEADER = 'pair-watch-launch';
