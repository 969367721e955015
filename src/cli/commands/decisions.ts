import { oneLine } from '../../core/text';
import type { CommandResult, Invocation } from '../command';
import { describeDecision } from '../overview-text';
import { call, readOverview } from '../watcher-calls';

export async function run(invocation: Invocation, { history }: { history?: boolean }): Promise<CommandResult> {
  if (history) {
    const closed = await call(invocation, 'history', {});
    const lines = closed.map(
      ({ id, task, question, answer, by }) =>
        `${id} ${task}: ${oneLine(question)}\n  ${answer === undefined ? 'withdrawn' : `${oneLine(answer)} (${by})`}`,
    );
    return { value: closed, text: lines.join('\n') || 'No decision has been closed yet.' };
  }
  const { decisions } = await readOverview(invocation);
  return {
    value: decisions,
    text: decisions.map((decision) => describeDecision(decision, true)).join('\n\n') || 'Nothing needs you.',
  };
}
