import { oneLine } from '../../core/text';
import type { CommandResult, Invocation } from '../command';
import { textOf } from '../text-argument';
import { call } from '../watcher-calls';

export async function run(
  invocation: Invocation,
  decision: string,
  words: string[],
  { choice }: { choice?: string },
): Promise<CommandResult> {
  const askedAt = Date.now();
  const closed = await call(invocation, 'answer', { decision, choice, text: await textOf(words) });
  const { answer, by, closedAt } = closed;
  if (answer === undefined)
    return { value: closed, text: `${decision} no longer needed an answer, so nothing changed.` };
  return {
    value: closed,
    text:
      closedAt < askedAt
        ? `${decision} was already answered (${by}): ${oneLine(answer)}`
        : `Answered ${decision}: ${oneLine(answer)}`,
  };
}
