import { PairWatchError } from '../../core/errors';
import type { Overview, Phase, TaskView } from '../../core/views';
import type { CommandResult, Invocation } from '../command';
import { describeTask } from '../overview-text';
import { follow, readOverview } from '../watcher-calls';

const UNDER_WAY: Phase[] = ['starting', 'working', 'verifying'];
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export async function run(
  invocation: Invocation,
  id: string,
  { timeout }: { timeout?: string },
): Promise<CommandResult> {
  const seconds = Number(timeout ?? Number.POSITIVE_INFINITY);
  if (!(seconds >= 0) || timeout === '')
    throw new PairWatchError('input', `"${timeout}" is not a number of seconds.`, 'Try --timeout 600.');
  const signal =
    timeout === undefined ? undefined : AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), LONGEST_TIMEOUT_MS));
  const taskIn = ({ tasks }: Overview): TaskView => {
    const task = tasks.find((each) => each.id === id);
    if (task) return task;
    throw new PairWatchError('input', `There is no task "${id}".`, 'pair-watch status lists the tasks.');
  };
  const reached = await follow(
    invocation,
    (overview) => {
      const { phase, step, paused } = taskIn(overview);
      if (paused || !UNDER_WAY.includes(phase)) return overview;
      invocation.progress(step ?? `${id} is ${phase}`);
      return undefined;
    },
    signal,
  );
  const overview = reached ?? (await readOverview(invocation));
  const task = taskIn(overview);
  const text = describeTask(task, overview.seats, overview.decisions);
  return reached ? { value: task, text } : { value: task, text: `${text}\nTimed out; the task goes on.`, exitCode: 3 };
}
