import type { ToolCall } from '../../../agents/agent';
import { onlyReads } from '../../../audit/shell/readers';
import type { Session } from '../../kernel/sessions/session';
import type { Watcher } from '../../kernel/workflow';

const PACKAGES = /node_modules|venv\b/;

/** A seat reads while set-up runs. A call that could write, or that looks at the packages, waits for its end. */
export async function holdUntilSetUp(watcher: Watcher, session: Session, call: ToolCall): Promise<string | undefined> {
  const { seat, chat } = session;
  // A chat's hooks cannot wait that long.
  if (!seat || chat) return undefined;
  const task = watcher.task(seat.task);
  if (task.setup.done || (call.kind === 'shell' && onlyReads(call.label) && !PACKAGES.test(call.label)))
    return undefined;
  const { turnsEnded, generation } = seat;
  const isDropped = (): boolean =>
    task.life !== 'open' || seat.turnsEnded !== turnsEnded || seat.generation !== generation;
  await watcher.store.until(() => task.setup.done || isDropped());
  return isDropped() ? 'This call did not run, as set-up had not finished.' : undefined;
}
