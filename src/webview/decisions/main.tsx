import './style.css';
import { render, type VNode } from 'preact';
import { useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks';
import { Card } from './card';
import { History } from './history';
import { host } from './host';
import { initialState, reduce } from './state';
import { cardsIn, useSteadyCards } from './steady';

const CLOCK_MS = 30_000;

function Inbox(): VNode {
  const [state, dispatch] = useReducer(reduce, initialState);
  const [wanted, setWanted] = useState<{ key: string }>();
  const [, setTick] = useState(0);
  const list = useRef<HTMLElement>(null);
  const now = Date.now();

  useSteadyCards(
    list,
    state.rows.map(({ item }) => item.key),
  );
  useLayoutEffect(() => {
    show(cardsIn(list.current).find(({ dataset }) => dataset.key === wanted?.key));
  }, [wanted]);
  useLayoutEffect(() => {
    const page = document.documentElement;
    page.addEventListener('pointerenter', () => dispatch({ type: 'pointer', inside: true }));
    page.addEventListener('pointerleave', () => dispatch({ type: 'pointer', inside: false }));
    page.addEventListener('focusin', ({ target }) => dispatch({ type: 'focused', key: cardOf(target)?.dataset.key }));
    window.addEventListener('blur', () => dispatch({ type: 'focused' }));
    setInterval(() => setTick(Date.now()), CLOCK_MS);
    host.listen((message) => (message.type === 'focus' ? setWanted(message) : dispatch(message)));
    host.postMessage({ type: 'ready' });
  }, []);

  return (
    <div class={state.wide ? 'wide' : undefined}>
      {state.wide && (
        <header>
          <h1>Decisions</h1>
          <p class="muted">↑ ↓ go to a decision · 1–9 go to a choice · Enter makes it</p>
        </header>
      )}
      <main ref={list} tabIndex={-1} aria-label="Open decisions" onKeyDown={moveFocus}>
        {state.rows.map((row) => (
          <Card
            key={row.item.key}
            row={row}
            draft={state.drafts[row.item.key]}
            ending={state.history.find(({ key }) => key === row.item.key)}
            now={now}
            dispatch={dispatch}
          />
        ))}
        {state.inbox && state.rows.length === 0 && (
          <p class="empty">Nothing needs you. Questions from every seat appear here.</p>
        )}
      </main>
      {state.problems.map((problem) => (
        <p key={problem} class="error" role="alert">
          {problem}
        </p>
      ))}
      {state.history.length > 0 && <History items={state.history} drafts={state.drafts} now={now} />}
      <p class="spoken" role="status">
        {state.announcement}
      </p>
    </div>
  );
}

function cardOf(target: EventTarget | null): HTMLElement | null {
  return target instanceof Element ? target.closest('[data-key]') : null;
}

function show(card: HTMLElement | undefined): void {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: card.offsetHeight > window.innerHeight ? 'start' : 'nearest' });
}

/** A digit only goes to a choice, so that a key meant for a terminal cannot answer. */
function moveFocus(event: KeyboardEvent): void {
  if (event.target instanceof HTMLTextAreaElement || event.ctrlKey || event.metaKey || event.altKey) return;
  const card = cardOf(event.target);
  const cards = cardsIn(document);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && cards[cards.indexOf(card as HTMLElement) + step];
  if (next) {
    event.preventDefault();
    show(next);
  } else if (/^[1-9]$/.test(event.key))
    card?.querySelectorAll<HTMLElement>('fieldset > *')[Number(event.key) - 1]?.focus();
}

render(<Inbox />, document.body);
