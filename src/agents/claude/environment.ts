import { readFile } from 'node:fs/promises';
import { quote } from 'shell-quote';
import type { Candidate } from '../../core/candidate';
import { type Environment, loopbackUnproxied } from '../../system/environment';
import type { SeatSpec } from '../agent';
import type { Settings } from './user-settings';

/** These switch off the hooks or the transcript, by which a seat is followed, or answer its questions for the person. */
const OVERRIDING = /^CLAUDE_(CODE_(SIMPLE|SAFE_MODE|SKIP_PROMPT_HISTORY)|AFK_TIMEOUT_MS)$/;
/** A shell needs this as it starts, to be found when the seat ends. */
const AT_START = /^PAIR_WATCH_LAUNCH$/;
const SHELL_NAME = /^[A-Za-z_]\w*$/;
/** On Linux each sandboxed command has a network of its own. */
const RELAY_PORTS = '[ -z "$SANDBOX_RUNTIME" ] || bash "$PAIR_WATCH_RELAY" </dev/null >/dev/null 2>&1 || true';

function overrides(name: string, { effort }: Candidate): boolean {
  return OVERRIDING.test(name) || (effort !== undefined && name === 'CLAUDE_CODE_EFFORT_LEVEL');
}

/** The user's variables, less those that would outrank our flags. */
export function withoutOverrides(env: Environment, candidate: Candidate): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !overrides(name, candidate)));
}

/** For the CLI's process. */
export function addedEnvironment({ env, tempDir }: SeatSpec): Environment {
  return {
    // The sandbox's proxy keeps its sockets in the temp folder, which other seats must not share.
    TMPDIR: tempDir,
    CLAUDE_CODE_TMPDIR: tempDir,
    // Inline, so that the editor's terminal scrolls, selects and finds as usual.
    CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN: '1',
    ...loopbackUnproxied(env),
  };
}

/** For our settings, which outrank `theirs`. `prologue` is the file that holds `commandPrologue`. */
export function settingsEnvironment(spec: SeatSpec, theirs: Settings[], prologue: string): Environment {
  const named = theirs.flatMap(({ env = {} }) => Object.keys(env));
  return Object.fromEntries([
    ...named.filter((name) => overrides(name, spec.candidate)).map((name) => [name, '']),
    ...Object.entries(spec.commandEnv).filter(([name]) => AT_START.test(name)),
    ['CLAUDE_ENV_FILE', prologue],
  ]);
}

/**
 * Claude Code runs this before each command. In its own environment these variables would also reach the user's hooks
 * and MCP servers, which would then run programs from the seat's package cache, outside the sandbox.
 */
export async function commandPrologue({ env, commandEnv, confinement }: SeatSpec, [user]: Settings[]): Promise<string> {
  // Only the user's own file: it is read outside the sandbox.
  const file = user?.env?.CLAUDE_ENV_FILE || env.CLAUDE_ENV_FILE;
  const own = file ? await readFile(file, 'utf8').catch(() => '') : '';
  const ours = Object.entries(commandEnv).filter(([name]) => SHELL_NAME.test(name));
  const secrets = confinement.hiddenVariables?.filter((name) => SHELL_NAME.test(name)) ?? [];
  return [
    ...secrets.map((name) => `unset ${name}`),
    own,
    ...ours.map(([name, value]) => `export ${name}=${quote([value])}`),
    ...(commandEnv.PAIR_WATCH_RELAY ? [RELAY_PORTS] : []),
  ].join('\n');
}
