import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** Longer than a double click, and than it takes to stop a click that was already on its way. */
const SETTLE_MS = 600;

export function cardsIn(list: ParentNode | null): HTMLElement[] {
  return [...(list?.querySelectorAll<HTMLElement>('[data-key]') ?? [])];
}

/** Keeps clicks and the focus where the person meant them while cards come and go. `order` names the cards shown. */
export function useSteadyCards(list: RefObject<HTMLElement | null>, order: string[]): void {
  const before = useRef<string[]>([]);
  // Read while rendering, when the page still shows the old cards.
  const active = document.hasFocus() ? (document.activeElement as HTMLElement | null) : null;
  const activeKey = active?.closest<HTMLElement>('[data-key]')?.dataset.key;

  useLayoutEffect(() => {
    const cards = cardsIn(list.current);
    const previous = before.current;
    before.current = order;
    const firstMoved = order.findIndex((key, index) => key !== previous[index]);
    for (const card of firstMoved < 0 ? [] : cards.slice(firstMoved)) {
      card.animate({ pointerEvents: ['none', 'none'], opacity: [0.5, 1] }, SETTLE_MS);
    }
    if (!activeKey || document.activeElement !== document.body) return;
    // The next card takes the focus, never its button: a repeated key must not answer it.
    const heir = cards[previous.indexOf(activeKey)] ?? cards.at(-1) ?? list.current;
    (active?.isConnected ? active : heir)?.focus();
  });
}
