import { clis, descriptors, ofAllClis } from '../core/candidate';
import type { Environment } from '../system/environment';
import type { ChatId } from './chat';

/** The variables that choose a CLI's account and history. A task keeps the values that it started with. */
export const profileVariables = ofAllClis(({ variables }) => variables.profile);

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
  return ofAllClis(({ variables }) => env[variables.inside]).some(Boolean);
}

/** The chat whose shell has this environment. */
export function chatInside(env: Environment): ChatId | undefined {
  const chats = clis.map((cli) => ({ cli, session: env[descriptors[cli].variables.session] ?? '' }));
  return chats.findLast(({ session }) => session);
}

/** Names the run of a CLI that a request to our tools comes from. */
export const LAUNCH_HEADER = 'pair-watch-launch';
