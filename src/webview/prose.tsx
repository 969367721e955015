import { type ComponentChildren, h, type VNode } from 'preact';
import type { Prose as Parts, ProseElement } from '../extension/prose';

type Mark = (spans: number[], words: ComponentChildren) => VNode;

function elementsOf(parts: Parts, mark?: Mark): ComponentChildren {
  const element = ({ tag, children, start, spans }: ProseElement): ComponentChildren =>
    spans && mark
      ? mark(spans, elementsOf(children))
      : h<{ start?: number }>(tag, { start }, elementsOf(children, mark));
  return parts.map((part) => (typeof part === 'string' ? part : element(part)));
}

/** `mark` draws the words that stand in a span. */
export function Prose({ parts, mark }: { parts: Parts; mark?: Mark }): VNode {
  return <div class="prose">{elementsOf(parts, mark)}</div>;
}
