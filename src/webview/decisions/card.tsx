import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Choice } from '../../core/questions';
import type { ClosedItem, Draft, FromPanel } from '../../extension/decisions/messages';
import { Prose } from '../prose';
import { Answer } from './answer';
import { hindrance } from './choices';
import { Ending } from './history';
import { host } from './host';
import type { Action, Row } from './state';
import { age } from './text';

/** A longer question is hard to read in bold. */
const LONGEST_HEADLINE = 140;
const LINK_LABELS = { review: 'Review', terminal: 'Terminal' };

interface Props {
  row: Row;
  draft?: Draft;
  /** How it ended, once that is known. */
  ending?: ClosedItem;
  now: number;
  dispatch(action: Action): void;
}

export function Card({ row, draft = { ticked: [], text: '' }, ending, now, dispatch }: Props): VNode {
  const { item, closed, sending, error } = row;
  const { key } = item;
  const text = useRef<HTMLDivElement>(null);
  const [cut, setCut] = useState(false);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(
      ([entry]) => entry && setCut(entry.target.scrollHeight > entry.target.clientHeight + 1),
    );
    if (text.current) observer.observe(text.current);
    return () => observer.disconnect();
  }, []);

  const locked = closed || sending !== undefined;
  const submit = (message: Extract<FromPanel, { type: 'answer' | 'defer' }>): void => {
    if (locked) return;
    dispatch({ type: 'sending', key, what: message.type });
    host.postMessage(message);
  };
  const answer = (choice?: Choice): void => {
    const error = choice && !locked && hindrance(choice, draft);
    if (error) dispatch({ type: 'outcome', key, error });
    else submit({ type: 'answer', key, choice: choice?.id, draft });
  };
  const change = (draft: Draft): void => {
    dispatch({ type: 'draft', key, draft });
    host.postMessage({ type: 'draft', key, draft });
  };
  const open = (link: 'review' | 'terminal' | 'wide') => (): void => host.postMessage({ type: 'open', key, link });

  return (
    <article
      class={['card', (closed || item.deferred) && 'quiet'].filter(Boolean).join(' ')}
      data-key={key}
      tabIndex={-1}
      aria-label={item.title}
      aria-description={item.task}
      aria-busy={sending !== undefined}
    >
      <p class="origin">
        <span class="task" title={item.task}>
          {item.task}
        </span>{' '}
        <span class="seat">{item.seat}</span> <span>{item.deferred ? 'put off' : age(item.openedAt, now)}</span>
      </p>
      <div ref={text} class={cut ? 'text cut' : 'text'}>
        <div class={item.title.length > LONGEST_HEADLINE ? 'question' : 'question headline'}>
          <Prose parts={item.question} />
        </div>
        {item.detail && (
          <section aria-label="Details">
            <Prose parts={item.detail} />
          </section>
        )}
      </div>
      <div class="controls">
        {cut && (
          <button type="button" class="link" onClick={open('wide')}>
            Read in full
          </button>
        )}
        {closed && !sending && (ending ? <Ending item={ending} /> : <p class="ending">Closed</p>)}
        <Answer item={item} draft={draft} locked={locked} onDraft={change} onAnswer={answer} />
        {error && (
          <p class="error" role="alert">
            {error}
          </p>
        )}
        <p class="links">
          {item.links.map((link) => (
            <button key={link} type="button" class="link" onClick={open(link)}>
              {LINK_LABELS[link]}
            </button>
          ))}
          {!item.deferred && (
            <button type="button" class="link" aria-disabled={locked} onClick={() => submit({ type: 'defer', key })}>
              Later
            </button>
          )}
        </p>
      </div>
    </article>
  );
}
