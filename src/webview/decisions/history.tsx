import type { VNode } from 'preact';
import type { ClosedItem, Draft } from '../../extension/decisions/messages';
import { unsentWords } from './choices';
import { age } from './text';

interface Props {
  items: ClosedItem[];
  drafts: Record<string, Draft>;
  now: number;
}

export function History({ items, drafts, now }: Props): VNode {
  const unsent = (item: ClosedItem): string | undefined => unsentWords(item, drafts[item.key]);
  const count = items.filter(unsent).length;
  return (
    <details class="history">
      <summary>History{count > 0 && ` · ${count} with words that were not sent`}</summary>
      <ol>
        {items.map((item) => (
          <li key={item.key}>
            <p class="origin">
              <span class="task">{item.task}</span> <span>{age(item.closedAt, now)}</span>
            </p>
            <p>{item.question}</p>
            <Ending item={item} />
            {unsent(item) && (
              <p class="ending">
                Not sent: <strong>{unsent(item)}</strong>
              </p>
            )}
          </li>
        ))}
      </ol>
    </details>
  );
}

export function Ending({ item: { answer, by } }: { item: ClosedItem }): VNode {
  if (answer === undefined) return <p class="ending">No longer needed</p>;
  return (
    <p class="ending">
      Answered in the {by === 'cli' ? 'CLI' : by}: <strong>{answer}</strong>
    </p>
  );
}
