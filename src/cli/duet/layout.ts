import { join } from 'node:path';
import { execa } from 'execa';
import type { Cli } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import { pair } from '../../core/pair';
import type { SeatView } from '../../core/views';
import type { Address } from '../../protocol/client';
import { type Environment, withoutMarkers } from '../../system/environment';

/** Set for the console when it runs in our layout. */
const SOCKET_VARIABLE = 'PAIR_WATCH_DUET_SOCKET';

/**
 * Shows both seats and the console as panes of a tmux server of their own, until the console ends.
 * The panes only attach to the seats, so closing them ends no seat.
 */
export async function showLayout(
  { places, repository }: Address,
  env: Environment,
  task: string,
  seats: SeatView[],
): Promise<void> {
  const socket = join(places.sockets, `duet-${process.pid}.sock`);
  const [left = [], right = []] = pair.map((cli) => {
    const { terminal } = seats.find((seat) => seat.task === task && seat.cli === cli) ?? {};
    if (!terminal) throw new PairWatchError('failed', `${cli} is not running.`, 'pair-watch decisions says why.');
    return ['env', '-u', 'TMUX', 'tmux', '-u', '-S', terminal.socket, 'attach', '-t', `=${terminal.session}`];
  });
  const commands = [
    ['new-session', ...left],
    ['set', '-g', 'mouse', 'on'],
    ['set', '-g', 'status', 'off'],
    ['set', '-s', 'escape-time', '10'],
    ['set', '-s', 'exit-unattached', 'on'],
    ['split-window', '-h', ...right],
    ['split-window', '-f', '-l', '25%', join(places.bin, 'pair-watch'), '-C', repository.root, 'duet', 'console', task],
  ];
  const args = ['-u', '-f', '/dev/null', '-S', socket, ...commands.flatMap((command) => [...command, ';'])];
  await execa('tmux', args, {
    env: { ...withoutMarkers(env), [SOCKET_VARIABLE]: socket },
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
  });
}

export async function focusPane(env: Environment, cli: Cli): Promise<void> {
  const socket = env[SOCKET_VARIABLE];
  if (!socket)
    throw new PairWatchError('refused', 'This console has no panes beside it.', 'pair-watch duet resume opens them.');
  await execa('tmux', ['-S', socket, 'select-pane', '-t', cli === 'claude' ? '{top-left}' : '{top-right}'], {
    env,
    extendEnv: false,
  });
}

export async function closeLayout(env: Environment): Promise<void> {
  const socket = env[SOCKET_VARIABLE];
  if (socket) await execa('tmux', ['-S', socket, 'kill-server'], { env, extendEnv: false, reject: false });
}
