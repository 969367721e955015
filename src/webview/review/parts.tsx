import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Proof, Tone } from '../../extension/review/page/messages';
import { Prose } from '../prose';
import { host } from './host';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5';
/** The shape tells tones apart without colour. */
const ICONS: Record<Tone, [name: string, path: string]> = {
  good: ['Passed', `${RING}M5.2 8.2l2 2 3.6-4.2`],
  bad: ['Failed', `${RING}M5.8 5.8l4.4 4.4m0-4.4l-4.4 4.4`],
  warn: ['Warning', 'M8 2l6.5 11.5h-13zM8 6.5v3m0 2v.1'],
  info: ['Note', `${RING}M8 7.5v3.5m0-6v.1`],
  idle: ['Not checked', `${RING}M5.5 8h5`],
  busy: ['Running', `${RING}M8 4.8V8l2.2 1.5`],
};

export function Icon({ tone }: { tone: Tone }): VNode {
  const [name, path] = ICONS[tone];
  return (
    <svg class={`icon ${tone}`} viewBox="0 0 16 16" role="img" aria-label={name}>
      <path d={path} />
    </svg>
  );
}

interface SectionProps {
  title: string;
  /** Beside the title, and at the far end of its line. */
  note?: ComponentChildren;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, note, tools, children }: SectionProps): VNode {
  return (
    <section aria-label={title} id={title.toLowerCase()}>
      <header>
        <h2>{title}</h2>
        <span class="note muted">{note}</span>
        {tools}
      </header>
      {children}
    </section>
  );
}

interface RowsProps<Item> {
  items: Item[];
  /** How many show at first. */
  first: number;
  class?: string;
  children(item: Item, index: number): VNode;
}

/** A list that draws only its first rows until asked, so that thousands cost nothing. */
export function Rows<Item>({ items, first, class: name = 'rows', children }: RowsProps<Item>): VNode {
  const [count, setCount] = useState(first);
  const left = items.length - count;
  return (
    <ul class={name}>
      {items.slice(0, count).map(children)}
      {left > 0 && (
        <li>
          <button type="button" class="link" onClick={() => setCount(count + 500)}>
            {left > 500 ? `Show 500 of ${left.toLocaleString('en')} more` : `Show ${left} more`}
          </button>
        </li>
      )}
    </ul>
  );
}

export function EvidenceLink({ link }: { link: Proof['link'] }): VNode | null {
  if (!link) return null;
  return (
    <button type="button" class="link" onClick={() => host.postMessage({ type: 'evidence', evidence: link.evidence })}>
      {link.label}
    </button>
  );
}

export function Proofs({ proofs }: { proofs: Proof[] }): VNode | null {
  if (proofs.length === 0) return null;
  return (
    <Rows items={proofs} first={5} class="proofs">
      {({ text, link }) => (
        <li>
          <Prose parts={text} /> <EvidenceLink link={link} />
        </li>
      )}
    </Rows>
  );
}
