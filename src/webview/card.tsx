import type { VNode } from 'preact';
import { useId, useMemo } from 'preact/hooks';
import type { ClosedItem, FromPanel, Reply } from '../extension/decisions/messages';
import { Answer } from './answer';
import { host } from './host';
import type { Action, Row } from './state';
import { age, closedBy, inertMarkdown } from './text';

const LINK_LABELS = { terminal: 'Open terminal', audit: 'Open audit' };

interface Props {
  row: Row;
  draft?: Reply;
  /** How it ended, once that is known. */
  ending?: ClosedItem;
  now: number;
  dispatch(action: Action): void;
}

export function Card({ row, draft = { chosen: [], text: '' }, ending, now, dispatch }: Props): VNode {
  const { item, closed, sending, error } = row;
  const { key } = item;
  const id = useId();
  const detail = useMemo(() => item.detail && inertMarkdown(item.detail), [item.detail]);
  const locked = closed || sending !== undefined;
  const submit = (message: Extract<FromPanel, { type: 'answer' | 'defer' }>): void => {
    if (locked) return;
    dispatch({ type: 'sending', key, what: message.type });
    host.postMessage(message);
  };
  const waiting = [item.seat, item.deferred && 'put off', age(item.openedAt, now)].filter(Boolean).join(' · ');

  return (
    <article
      class={['card', closed && 'closed', item.deferred && 'deferred'].filter(Boolean).join(' ')}
      data-key={key}
      tabIndex={-1}
      aria-labelledby={`${id}-question`}
      aria-describedby={`${id}-origin`}
      aria-busy={sending !== undefined}
    >
      <p class="origin" id={`${id}-origin`}>
        <span class="task" title={item.goal}>
          {item.task}
        </span>{' '}
        <span>{closed && !sending ? (ending ? closedBy(ending) : 'Closed') : waiting}</span>
      </p>
      <h2 id={`${id}-question`}>{item.question}</h2>
      {detail && <section class="detail" aria-label="Details" dangerouslySetInnerHTML={{ __html: detail }} />}
      <Answer
        item={item}
        draft={draft}
        locked={locked}
        onDraft={(reply) => dispatch({ type: 'draft', key, reply })}
        onAnswer={(reply) => submit({ type: 'answer', key, reply })}
      />
      {error && (
        <p class="error" role="alert">
          {error}
        </p>
      )}
      <p class="links">
        {item.links.map((link) => (
          <button key={link} type="button" onClick={() => host.postMessage({ type: 'open', key, link })}>
            {LINK_LABELS[link]}
          </button>
        ))}
        {!item.deferred && (
          <button type="button" aria-disabled={locked} onClick={() => submit({ type: 'defer', key })}>
            Later
          </button>
        )}
      </p>
    </article>
  );
}
