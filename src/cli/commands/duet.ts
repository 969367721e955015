import { PairWatchError } from '../../core/errors';
import type { Overview, TaskView } from '../../core/views';
import { type Client, locate, withWatcher } from '../../protocol/client';
import type { CommandResult, Invocation } from '../command';
import { runConsole } from '../duet/console';
import { closeLayout, focusPane, showLayout } from '../duet/layout';
import { describeTask } from '../overview-text';
import { call, follow, readOverview } from '../watcher-calls';
import { connectToStart } from './start';

export async function start(invocation: Invocation, { goal }: { goal?: string }): Promise<CommandResult> {
  const client = await connectToStart(invocation, { goal: goal ?? 'Duet' });
  invocation.progress('Starting both CLIs');
  return open(invocation, (await client.call('duet', { goal }).finally(client.close)).task);
}

export async function fork(invocation: Invocation, id: string | undefined): Promise<CommandResult> {
  const source = findDuet(await readOverview(invocation), id);
  return open(invocation, (await call(invocation, 'duet', { fork: source.id })).task);
}

export async function resume(invocation: Invocation, id: string | undefined): Promise<CommandResult> {
  const { id: task, phase } = findDuet(await readOverview(invocation), id);
  await (phase === 'retired'
    ? call(invocation, 'restore', { task }, task)
    : call(invocation, 'resume', { seat: task }));
  return open(invocation, task);
}

export async function list(invocation: Invocation): Promise<CommandResult> {
  const { tasks, seats } = await readOverview(invocation);
  const duets = tasks.filter(({ manner }) => manner === 'duet');
  return {
    value: duets,
    text:
      duets.map((task) => describeTask(task, seats)).join('\n\n') || 'There is no duet yet. Start one: pair-watch duet',
  };
}

export async function destroy(invocation: Invocation, id: string): Promise<CommandResult> {
  const task = await call(invocation, 'retire', { task: findDuet(await readOverview(invocation), id).id }, id);
  return { value: task, text: `${describeTask(task)}\npair-watch duet resume ${id} brings it back.` };
}

export async function openConsole(invocation: Invocation, id: string | undefined): Promise<CommandResult> {
  const task = findDuet(await readOverview(invocation), id).id;
  const ended = new AbortController();
  const callAnew: Client['call'] = (name, input) => withWatcher(invocation, (client) => client.call(name, input));
  const allWorked = await runConsole({
    task,
    input: process.stdin,
    output: invocation.json ? process.stderr : process.stdout,
    interactive: process.stdin.isTTY === true,
    call: callAnew,
    onChange: (listener) => void follow(invocation, () => void listener(), ended.signal).catch(() => {}),
    focus: (cli) => focusPane(invocation.env, cli),
  });
  ended.abort();
  await closeLayout(invocation.env);
  return { value: { task }, text: '', exitCode: allWorked || process.stdin.isTTY ? 0 : 2 };
}

async function open(invocation: Invocation, id: string): Promise<CommandResult> {
  const overview = await readOverview(invocation);
  const { branch, worktree } = findDuet(overview, id);
  invocation.progress('');
  if (process.stdin.isTTY && !invocation.json)
    await showLayout(await locate(invocation), invocation.env, id, overview.seats);
  const seats = overview.seats.filter(({ task }) => task === id).map((seat) => seat.id);
  return {
    value: { task: id, seats, branch, worktree },
    text: `Duet ${id} is running. pair-watch duet resume ${id} opens it; pair-watch duet destroy ${id} ends it.`,
  };
}

function findDuet({ tasks }: Overview, id?: string): TaskView {
  const duet = tasks.findLast(
    (task) => task.manner === 'duet' && (id === undefined ? task.phase !== 'retired' : task.id === id),
  );
  if (duet) return duet;
  throw new PairWatchError(
    'input',
    `There is no duet${id ? ` "${id}"` : ''}.`,
    'pair-watch duet list shows them, and pair-watch duet starts one.',
  );
}
