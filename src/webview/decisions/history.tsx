import type { VNode } from 'preact';
import type { ClosedItem } from '../../extension/decisions/messages';
import { age } from './text';

export function History({ items, now }: { items: ClosedItem[]; now: number }): VNode {
  return (
    <details class="history">
      <summary>History</summary>
      <ol>
        {items.map((item) => (
          <li key={item.key}>
            <p class="origin">
              <span class="task">{item.task}</span> <span>{age(item.closedAt, now)}</span>
            </p>
            <p>{item.question}</p>
            <Ending item={item} />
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
