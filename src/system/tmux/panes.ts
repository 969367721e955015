import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { PairWatchError } from '../../core/errors';
import type { Environment } from '../environment';
import { endProcessTree, isAlive } from '../processes';
import { tmux, tmuxStarting } from './server';

export interface Pane {
  /** tmux's own id, such as %3. */
  id: string;
  pid: number;
  serverPid: number;
  /** Its program has ended. The pane stays, with its last screen, until the session is ended. */
  dead: boolean;
  exitStatus?: number;
  exitSignal?: string;
}

export interface PaneRequest {
  socket: string;
  /** Letters, digits, - and _. */
  session: string;
  argv: string[];
  cwd: string;
  /** The whole environment, apart from TERM and PWD. */
  env: Environment;
  privateDir: string;
}

/** Marks the pane that we started, which tells it from any that the user adds. */
const OWNER = '@pair-watch-session';
const FIELDS = [OWNER, 'pane_id', 'pane_pid', 'pid', 'pane_dead', 'pane_dead_status', 'pane_dead_signal'];

export async function startPane(request: PaneRequest): Promise<Pane> {
  const { socket, session } = request;
  const launcher = join(request.privateDir, `launch-${session}.sh`);
  await writeFile(launcher, launcherScript(request), { mode: 0o600 });
  try {
    await tmuxStarting(socket, [
      ...['new-session', '-d', '-s', session, '-x', '120', '-y', '40'],
      ...['--', '/usr/bin/env', '-i', '/bin/sh', launcher, ';'],
      ...['set-option', '-p', '-t', `=${session}:`, OWNER, session],
    ]);
  } catch (error) {
    await rm(launcher, { force: true });
    throw error;
  }
  const pane = await findPane(socket, session);
  if (!pane) throw new PairWatchError('failed', `The tmux session ${session} ended as it started.`);
  return pane;
}

export async function findPane(socket: string, session: string): Promise<Pane | undefined> {
  const pane = await readPane(socket, session);
  if (!pane?.dead || pane.exitStatus !== undefined || pane.exitSignal) return pane;
  // tmux can miss the signal that a program has ended, and then learns how only when another child of its ends.
  await tmux(socket, ['run-shell', 'true']);
  return readPane(socket, session);
}

async function readPane(socket: string, session: string): Promise<Pane | undefined> {
  const listing = await tmux(socket, ['list-panes', '-a', '-F', FIELDS.map((field) => `#{${field}}`).join(' ')]);
  const rows = listing?.split('\n').map((line) => line.split(' '));
  const [, id, pid, serverPid, dead, status, signal] = rows?.find(([owner]) => owner === session) ?? [];
  if (!id) return undefined;
  return {
    id,
    pid: Number(pid),
    serverPid: Number(serverPid),
    dead: dead === '1',
    exitStatus: status ? Number(status) : undefined,
    exitSignal: signal || undefined,
  };
}

/** The visible text, after `historyLines` of scrollback. Empty if the pane has gone. */
export async function captureScreen(socket: string, pane: Pick<Pane, 'id'>, historyLines = 0): Promise<string> {
  const screen = await tmux(socket, ['capture-pane', '-p', '-J', '-S', String(-historyLines), '-t', pane.id]);
  return (screen ?? '').replace(/ +$/gm, '').replace(/^\n+|\n+$/g, '');
}

/** Takes tmux key names, such as Down, Enter and Escape. */
export async function sendKeys(socket: string, pane: Pick<Pane, 'id'>, keys: string[]): Promise<void> {
  // In copy mode the keys would go to tmux and not to the program.
  await tmux(socket, ['copy-mode', '-q', '-t', pane.id, ';', 'send-keys', '-t', pane.id, ...keys]);
}

/** Ends the pane's program with its child processes, then the session. Does nothing if there is none. */
export async function endSession(socket: string, session: string): Promise<void> {
  const pane = await findPane(socket, session);
  // A live process with a dead pane's pid is a stranger.
  if (pane && !(pane.dead && isAlive(pane.pid))) await endProcessTree(pane.pid);
  await tmux(socket, ['kill-session', '-t', `=${session}`]);
}

/** tmux limits and rewrites its command line, and ps shows it, so everything goes through a file that removes itself. */
function launcherScript({ argv, cwd, env }: PaneRequest): string {
  const variables = Object.entries({ ...env, TERM: 'tmux-256color' }).filter(
    ([name]) => /^[A-Za-z_]\w*$/.test(name) && !/^(TMUX|TMUX_PANE|PWD)$/.test(name),
  );
  return [
    '/bin/rm -f -- "$0"',
    `cd -- ${quote([cwd])} || exit 1`,
    'unset OLDPWD',
    // `command` keeps the shell going past a name that it holds read-only.
    ...variables.map(([name, value]) => `command export ${name}=${quote([value])} 2>/dev/null`),
    `exec ${quote(argv)}\n`,
  ].join('\n');
}
