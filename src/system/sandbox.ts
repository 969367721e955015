import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { execa } from 'execa';
import type { Confinement } from '../core/confinement';
import type { Environment } from './environment';
import { endProcessTree } from './processes';
import { bubblewrap, bubblewrapRemedy } from './sandbox/bubblewrap';
import { mountsFor } from './sandbox/mounts';
import { BoundedOutput } from './sandbox/output';
import { seatbelt, seatbeltRemedy } from './sandbox/seatbelt';
import { sharedTempFolders } from './sandbox/shared-temp';

export type SandboxProbe = { usable: true } | { usable: false; message: string; remedy: string };

export interface ConfinedCommand {
  /** A shell command. */
  command: string;
  cwd: string;
  env: Environment;
  /** Only the mode `sandbox` confines. */
  confinement: Confinement;
  /** Folders that look empty and take writes, which then vanish. Linux only. */
  scratch?: string[];
  timeoutMs: number;
  /** Asked now and then while the command is silent. True ends it, as a timeout does. */
  hasHung?(output: string, quietMs: number): boolean;
  /** Is given all the output so far, each second in which there was more. */
  onOutput?(output: string): void;
  signal?: AbortSignal;
}

export type CommandEnd = { output: string; durationMs: number } & (
  | { kind: 'exited'; exitCode: number }
  | { kind: 'timeout' }
  | { kind: 'no-sandbox'; message: string }
);

/**
 * Standard error carries only the sandbox's own complaints and these two markers, so a sandbox that did not start is
 * never taken for a failed command. Standard input closes when we die, which ends the process group. `cat` gives the
 * command a real pipe, as /dev/stdout cannot be opened on the socket that Node provides.
 */
const SUPERVISOR = `exec 3<&0 </dev/null
{ read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 &
exec 3<&-
echo started >&2
{ "$0" -c "$1" 2>&1; echo "exit $?" >&2; } | cat`;

/** How long a background process may hold the output open once the command has ended. */
const LINGER_MS = 2000;
const QUIET_CHECK_MS = 2000;
const TELL_MS = 1000;
const PROBE_TIMEOUT_MS = 30_000;
/** A sandbox does not start if a path is replaced or removed while it is being mounted. */
export const SANDBOX_ATTEMPTS = 3;
const onMac = process.platform === 'darwin';

export async function probeSandbox(env: Environment): Promise<SandboxProbe> {
  const confinement: Confinement = { mode: 'sandbox', writable: [], readOnly: [], hidden: [], grants: [] };
  const end = await runConfined({ command: 'true', cwd: '/', env, confinement, timeoutMs: PROBE_TIMEOUT_MS });
  if (end.kind === 'exited' && end.exitCode === 0) return { usable: true };
  const message = end.kind === 'no-sandbox' ? end.message : `The sandbox could not run a command. ${end.output}`.trim();
  return { usable: false, message, remedy: onMac ? seatbeltRemedy : bubblewrapRemedy(message) };
}

/** Runs a command to its end. No process of its group outlives it, a timeout, an abort, or this process. */
export async function runConfined(request: ConfinedCommand): Promise<CommandEnd> {
  for (let attempt = 1; ; attempt++) {
    const end = await runOnce(request);
    if (end.kind !== 'no-sandbox' || attempt === SANDBOX_ATTEMPTS) return end;
  }
}

async function runOnce(request: ConfinedCommand): Promise<CommandEnd> {
  const { command, cwd, env, timeoutMs, signal } = request;
  const shell = existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh';
  const [program = '', ...args] = [...(await sandboxPrefix(request)), '/bin/sh', '-c', SUPERVISOR, shell, command];
  signal?.throwIfAborted();

  const startedAt = performance.now();
  const child = execa(program, args, { cwd, env, extendEnv: false, detached: true, buffer: false, reject: false });
  const output = new BoundedOutput();
  let markers = '';
  let timedOut = false;
  const reportedExit = (): string | undefined => /^exit (\d+)$/m.exec(markers)?.[1];
  let stopping: Promise<void> | undefined;
  const stop = (): void => {
    if (child.pid) stopping ??= endProcessTree(child.pid);
  };
  const giveUp = (): void => {
    timedOut = true;
    stop();
  };
  let timer = setTimeout(giveUp, Math.min(timeoutMs, 2 ** 31 - 1));
  let quietMs = 0;
  let telling: NodeJS.Timeout | undefined;
  const quiet = setInterval(() => {
    quietMs += QUIET_CHECK_MS;
    if (reportedExit() === undefined && request.hasHung?.(output.text(), quietMs)) giveUp();
  }, QUIET_CHECK_MS);
  child.stdout.on('data', (chunk: Buffer) => {
    output.add(chunk);
    quietMs = 0;
    telling ??= setTimeout(() => {
      telling = undefined;
      request.onOutput?.(output.text());
    }, TELL_MS);
  });
  child.stderr.on('data', (chunk: Buffer) => {
    markers = (markers + chunk).slice(0, 4000);
    if (reportedExit() === undefined) return;
    clearTimeout(timer);
    timer = setTimeout(stop, LINGER_MS);
  });
  signal?.addEventListener('abort', stop);
  const result = await child;
  clearInterval(quiet);
  clearTimeout(telling);
  clearTimeout(timer);
  signal?.removeEventListener('abort', stop);
  await stopping;
  signal?.throwIfAborted();

  const end = { output: output.text(), durationMs: Math.round(performance.now() - startedAt) };
  if (timedOut) return { ...end, kind: 'timeout' };
  if (/^started$/m.test(markers)) return { ...end, kind: 'exited', exitCode: Number(reportedExit() ?? 1) };
  const cause = result.code === 'ENOENT' ? `${program} was not found.` : markers.trim() || result.originalMessage;
  return { ...end, kind: 'no-sandbox', message: `The sandbox did not start: ${cause}` };
}

async function sandboxPrefix({ confinement, cwd, env, scratch = [] }: ConfinedCommand): Promise<string[]> {
  if (confinement.mode !== 'sandbox') return [];
  // Only what exists can be mounted. A path that cannot be made is left out, and stays read-only.
  await Promise.allSettled(confinement.writable.map((path) => mkdir(path, { recursive: true })));
  const mounts = await mountsFor(confinement, scratch);
  return onMac ? seatbelt(mounts, sharedTempFolders(env)) : bubblewrap(mounts, cwd);
}
