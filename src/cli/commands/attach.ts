import { execa } from 'execa';
import { PairWatchError } from '../../core/errors';
import { withoutMarkers } from '../../system/environment';
import type { CommandResult, Invocation } from '../command';
import { readOverview } from '../watcher-calls';

export async function run(invocation: Invocation, id: string): Promise<CommandResult> {
  const { seats } = await readOverview(invocation);
  const seat = seats.find((each) => each.id === id) ?? seats.find(({ task }) => task === id);
  if (!seat) throw new PairWatchError('input', `There is no seat "${id}".`, 'pair-watch status lists the seats.');
  if (!seat.terminal) {
    const hint =
      seat.status === 'retired' ? `Run pair-watch restore ${seat.task}.` : `Run pair-watch resume ${seat.id}.`;
    throw new PairWatchError('refused', `Seat ${seat.id} has no terminal: it is ${seat.status}.`, hint);
  }
  const value = { seat: seat.id, ...seat.terminal };
  if (invocation.json) return { value, text: '' };
  if (!process.stdin.isTTY)
    throw new PairWatchError('input', 'attach needs a terminal.', 'With --json it prints the tmux socket and session.');
  // The server has no prefix key, so that every other key reaches the CLI.
  const commands = ['bind-key', '-n', 'C-\\', 'detach-client', ';', 'attach', '-t', `=${seat.terminal.session}`];
  const { exitCode } = await execa('tmux', ['-u', '-S', seat.terminal.socket, ...commands], {
    env: withoutMarkers(invocation.env),
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
  });
  return { value, text: '', exitCode };
}
