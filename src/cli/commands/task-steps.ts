import { oneLine, plural } from '../../core/text';
import type { TaskView } from '../../core/views';
import type { CommandResult, Invocation } from '../command';
import { describeTask } from '../overview-text';
import { call } from '../watcher-calls';

type Step = (invocation: Invocation, task: string) => Promise<CommandResult>;

const shown = (task: TaskView): CommandResult => ({ value: task, text: describeTask(task) });
const plain =
  (name: 'verify' | 'cancel' | 'retire' | 'restore'): Step =>
  async (invocation, task) =>
    shown(await call(invocation, name, { task }, task));

export const verify = plain('verify');
export const cancel = plain('cancel');
export const retire = plain('retire');
export const restore = plain('restore');

export async function override(invocation: Invocation, task: string, reason: string): Promise<CommandResult> {
  return shown(await call(invocation, 'override', { task, reason }, task));
}

export async function land(
  invocation: Invocation,
  task: string,
  {
    squash,
    pr,
    keep,
    verifiedOnly,
    draft,
    onto,
  }: Partial<Record<'squash' | 'pr' | 'keep' | 'verifiedOnly' | 'draft', boolean>> & { onto?: string },
): Promise<CommandResult> {
  const how = squash ? 'squash' : pr ? 'pull-request' : keep ? 'keep' : 'merge';
  return shown(await call(invocation, 'land', { task, how, verifiedOnly, draft, onto }, task));
}

export const update: Step = async (invocation, task) => {
  invocation.progress('Waiting until the seat is idle');
  const value = await call(invocation, 'update', { task }, task);
  if (value.decision)
    return { value, text: `A conflict has no markers, so you choose which side wins. See pair-watch decisions.` };
  const conflicts =
    value.conflicts.length > 0
      ? ` The seat is resolving conflicts in ${oneLine(value.conflicts.join(', '), 300)}.`
      : '';
  return { value, text: value.updated ? `Merged the base into ${task}.${conflicts}` : 'The base has not moved.' };
};

export const comments: Step = async (invocation, task) => {
  const value = await call(invocation, 'comments', { task });
  return {
    value,
    text:
      value.comments > 0
        ? `Sent ${plural(value.comments, 'comment')} to the seat.`
        : 'The pull request has no review comments.',
  };
};
