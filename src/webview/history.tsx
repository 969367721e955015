import type { VNode } from 'preact';
import type { ClosedItem } from '../extension/decisions/messages';
import { age, closedBy } from './text';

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
            <p class="ending">
              {closedBy(item)}
              {item.answer !== undefined && (
                <>
                  : <strong>{item.answer}</strong>
                </>
              )}
            </p>
          </li>
        ))}
      </ol>
    </details>
  );
}
