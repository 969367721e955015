import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ShownAudit, ShownClaim, Tone } from '../../extension/review/page/messages';
import { Prose } from '../prose';
import { Icon, Proofs, Rows, Section } from './parts';

/** The gravest first: words that two claims cover take the look of the graver. */
const STATUSES: Record<ShownClaim['status'], { word: string; tone: Tone }> = {
  contradicted: { word: 'false', tone: 'bad' },
  disputed: { word: 'disputed', tone: 'bad' },
  unproven: { word: 'unproven', tone: 'warn' },
  unchecked: { word: 'unchecked', tone: 'idle' },
  verified: { word: 'checked', tone: 'good' },
};
const ORDER = Object.keys(STATUSES);
const gravestFirst = (claims: ShownClaim[]): ShownClaim[] =>
  claims.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));

function tally(claims: ShownClaim[]): [status: string, text: string][] {
  return Object.entries(STATUSES).flatMap(([status, { word }]): [string, string][] => {
    const count = claims.filter((claim) => claim.status === status).length;
    return count > 0 ? [[status, `${count} ${word}`]] : [];
  });
}

/** The agent's words, each statement marked by what was found. Choosing one shows its evidence. */
export function Report({ report, claims }: ShownAudit): VNode {
  const [chosen, setChosen] = useState<number[]>([]);
  const claimsAt = (spans: number[]): ShownClaim[] => gravestFirst(spans.flatMap((index) => claims[index] ?? []));
  const others = gravestFirst(claims.filter(({ marked }) => !marked));

  const mark = (spans: number[], words: ComponentChildren): VNode => {
    const [{ status, fact } = { status: 'unchecked' as const, fact: undefined }] = claimsAt(spans);
    const isChosen = spans.some((index) => chosen.includes(index));
    const toggle = (): void => setChosen(isChosen ? [] : spans);
    return (
      // biome-ignore lint/a11y/useSemanticElements: a button element cannot wrap with the lines around it.
      <span
        class={`claim ${status}`}
        role="button"
        tabIndex={0}
        aria-pressed={isChosen}
        title={[STATUSES[status].word, fact].filter(Boolean).join(': ')}
        onClick={toggle}
        onKeyDown={({ key }) => key === 'Enter' && toggle()}
      >
        {words}
      </span>
    );
  };
  const legend = tally(claims.filter(({ marked }) => marked)).map(([status, text]) => (
    <span key={status} class={`claim ${status}`}>
      {text}
    </span>
  ));

  return (
    <Section title="Report" note="words with no mark were not checked" tools={<span class="legend">{legend}</span>}>
      <div class="box">
        <div class="report">
          <Prose parts={report} mark={mark} />
        </div>
        {chosen.length > 0 && (
          <div class="chosen" role="status">
            <Claims claims={claimsAt(chosen)} />
          </div>
        )}
        {others.length > 0 && (
          <details open={others.some(({ status }) => STATUSES[status].tone === 'bad')}>
            <summary class="muted">
              Other statements:{' '}
              {tally(others)
                .map(([, text]) => text)
                .join(', ')}
            </summary>
            <Claims claims={others} />
          </details>
        )}
      </div>
    </Section>
  );
}

function Claims({ claims }: { claims: ShownClaim[] }): VNode {
  return (
    <Rows items={claims} first={10}>
      {({ status, text, fact, proofs }) => (
        <li>
          <Icon tone={STATUSES[status].tone} />
          <div>
            <p>
              {(status === 'verified' && fact) || text} <span class="muted">{STATUSES[status].word}</span>
            </p>
            <Proofs proofs={proofs} />
          </div>
        </li>
      )}
    </Rows>
  );
}
