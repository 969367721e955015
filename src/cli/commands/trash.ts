import { describeSize, oneLine, someOf } from '../../core/text';
import type { CommandResult, Invocation } from '../command';
import { confirm } from '../confirm';
import { call } from '../watcher-calls';

export async function run(
  invocation: Invocation,
  task: string | undefined,
  { empty }: { empty?: boolean },
): Promise<CommandResult> {
  const folders = await call(invocation, 'trash', { task });
  if (folders.length === 0) return { value: { folders }, text: 'The trash is empty.' };
  const total = describeSize(folders.reduce((sum, { bytes }) => sum + bytes, 0));
  const list = folders
    .map(({ path, bytes, names }) => `${describeSize(bytes).padStart(7)}  ${path}  ${oneLine(someOf(names), 200)}`)
    .join('\n');
  if (!empty) return { value: { folders }, text: `${list}\n${total} in all. --empty deletes it for good.` };
  if (!(await confirm(invocation, `This deletes for good, and git has no copy:\n${list}`)))
    return { value: null, text: 'Nothing was changed.', exitCode: 1 };
  return { value: { folders: await call(invocation, 'trash', { task, empty }) }, text: `Freed ${total}.` };
}
