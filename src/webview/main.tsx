import './style.css';
import { render, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks';
import { Card } from './card';
import { History } from './history';
import { host, listen } from './host';
import { initialState, reduce } from './state';
import { cardsIn, useSteadyCards } from './steady';

const CLOCK_MS = 30_000;

function Inbox(): VNode {
  const [state, dispatch] = useReducer(reduce, host.getState() ?? {}, initialState);
  const [wanted, setWanted] = useState<{ key: string }>();
  const [, setTick] = useState(0);
  const list = useRef<HTMLElement>(null);
  const now = Date.now();

  useSteadyCards(
    list,
    state.rows.map(({ item }) => item.key),
  );
  useLayoutEffect(() => host.setState(state.drafts), [state.drafts]);
  useLayoutEffect(() => {
    if (wanted)
      cardsIn(list.current)
        .find(({ dataset }) => dataset.key === wanted.key)
        ?.focus();
  }, [wanted]);
  useEffect(() => {
    const page = document.documentElement;
    page.addEventListener('pointerenter', () => dispatch({ type: 'pointer', inside: true }));
    page.addEventListener('pointerleave', () => dispatch({ type: 'pointer', inside: false }));
    page.addEventListener('focusin', ({ target }) => dispatch({ type: 'focused', key: cardOf(target)?.dataset.key }));
    window.addEventListener('blur', () => dispatch({ type: 'focused' }));
    setInterval(() => setTick(Date.now()), CLOCK_MS);
    listen((message) => (message.type === 'focus' ? setWanted(message) : dispatch(message)));
    host.postMessage({ type: 'ready' });
  }, []);

  return (
    <>
      <main ref={list} tabIndex={-1} aria-label="Open decisions" onKeyDown={moveBetweenCards}>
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
      {state.history.length > 0 && <History items={state.history} now={now} />}
      <p class="spoken" role="status">
        {state.announcement}
      </p>
    </>
  );
}

function cardOf(target: EventTarget | null): HTMLElement | null {
  return target instanceof Element ? target.closest('[data-key]') : null;
}

function moveBetweenCards(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  // The text box and a scrolling detail need the arrows themselves.
  if (!step || (event.target as Element).closest('textarea, .detail')) return;
  event.preventDefault();
  const cards = cardsIn(document);
  cards[cards.indexOf(cardOf(event.target) as HTMLElement) + step]?.focus();
}

render(<Inbox />, document.body);
