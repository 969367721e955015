import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { execa } from 'execa';
import writeFileAtomic from 'write-file-atomic';
import { PairWatchError } from '../../core/errors';

const TIMEOUT_MS = 15_000;
const SERVER_GONE =
  /no server running|server exited|lost server|error connecting .*\((No such file|Connection refused)/;

/** Written to whenever a pane's program ends. */
export const exitNoticeFile = (socket: string): string => `${socket}.exits`;

// -q passes over an option that an older tmux lacks.
const CONFIG = `set -g remain-on-exit on
set -gq remain-on-exit-format ''
set -g status off
set -g prefix None
set -g prefix2 None
set -g history-limit 50000
set -g default-terminal tmux-256color
set -g update-environment ''
set -gq allow-passthrough on
set -s escape-time 10
set -s focus-events on
set -s set-clipboard on
set -asq terminal-features ',xterm*:RGB'
set-hook -g pane-died 'run-shell -b "echo > ${exitNoticeFile('#{q:socket_path}')} || true"'
`;

/** Runs a tmux command. Resolves to undefined when there is no server, or no such pane or session. */
export async function tmux(socket: string, args: string[]): Promise<string | undefined> {
  const result = await execa('tmux', ['-u', '-S', socket, ...args], {
    // The server keeps the folder and environment of the client that started it.
    cwd: '/',
    env: { PATH: process.env.PATH, SHELL: '/bin/sh', LANG: process.env.LANG },
    extendEnv: false,
    stdin: 'ignore',
    timeout: TIMEOUT_MS,
    reject: false,
  });
  if (!result.failed) return result.stdout;
  if (result.code === 'ENOENT') {
    throw new PairWatchError('prerequisite', 'tmux was not found.', 'Install tmux 3.2 or later.');
  }
  if (result.timedOut) throw new PairWatchError('timeout', `The tmux server at ${socket} gave no answer in time.`);
  if (SERVER_GONE.test(result.stderr) || /can't find|no current target/.test(result.stderr)) return undefined;
  throw new PairWatchError('failed', `tmux failed: ${result.stderr || result.shortMessage}`);
}

/** Runs a command that may have to start the server, which then reads our configuration and never the user's. */
export async function tmuxStarting(socket: string, args: string[]): Promise<void> {
  const config = `${socket}.conf`;
  await mkdir(dirname(socket), { recursive: true, mode: 0o700 });
  await writeFileAtomic(config, CONFIG, { fsync: false });
  // A server whose last session has just ended drops the clients that reach it.
  for (let tries = 0; tries < 3; tries++) if ((await tmux(socket, ['-f', config, ...args])) !== undefined) return;
  throw new PairWatchError('failed', `tmux could not start a server at ${socket}.`, 'Run pair-watch doctor.');
}
