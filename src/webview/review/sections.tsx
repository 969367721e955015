import type { VNode } from 'preact';
import type { Heading, PageState, ShownAudit } from '../../extension/review/page/messages';
import { Prose } from '../prose';
import { host } from './host';
import { EvidenceLink, Icon, Proofs, Rows, Section } from './parts';

export function Steps({ steps }: Heading): VNode {
  return (
    <p class="steps">
      {steps.map(({ command, label, primary }) => (
        <button
          key={command}
          type="button"
          class={primary ? 'button primary' : 'button'}
          onClick={() => host.postMessage({ type: 'step', command })}
        >
          {label}
        </button>
      ))}
    </p>
  );
}

export function Verdict({
  audit: { verdict, stages, round, rounds },
  heading,
}: {
  audit: ShownAudit;
  heading: Heading;
}): VNode {
  return (
    <section class={`verdict ${verdict.tone}`} aria-label="Verdict">
      <Icon tone={verdict.tone} />
      <div>
        <header>
          <h2>
            {verdict.stale && round === Math.max(rounds.length, 1)
              ? `Stale: ${verdict.title.toLowerCase()}`
              : verdict.title}
          </h2>
          <span class="note muted">{rounds.length > 1 && `Round ${round} of ${rounds.length}`}</span>
          <span class="stages">
            {stages.map(({ name, tone, text }) => (
              <span key={name} class="tag" title={`${name}: ${text}`}>
                <Icon tone={verdict.stale && tone === 'good' ? 'idle' : tone} /> {name}
              </span>
            ))}
          </span>
        </header>
        <Prose parts={verdict.text} />
        {verdict.stale && (
          <p>
            <strong>{verdict.stale}</strong>
          </p>
        )}
        {/* The steps act on the newest round, so they must not stand under the verdict on another. */}
        {round < rounds.length ? (
          <p class="steps">
            <button
              type="button"
              class="button primary"
              onClick={() => host.postMessage({ type: 'round', round: rounds.length })}
            >
              Show Round {rounds.length}
            </button>
          </p>
        ) : (
          <Steps {...heading} />
        )}
      </div>
    </section>
  );
}

export function Concerns({ concerns }: ShownAudit): VNode {
  return (
    <Section title="Needs a look" note={concerns.length}>
      <Rows items={concerns} first={10} class="rows box">
        {({ tone, source, text, link, proofs, output }) => (
          <li>
            <Icon tone={tone} />
            <div>
              <div class="finding">
                <Prose parts={text} />
                <p class="source">
                  <EvidenceLink link={link} /> <span class="muted">{source}</span>
                </p>
              </div>
              <Proofs proofs={proofs} />
              {output && (
                <details>
                  <summary class="muted">Its output</summary>
                  <Prose parts={[{ tag: 'pre', children: [output] }]} />
                </details>
              )}
            </div>
          </li>
        )}
      </Rows>
    </Section>
  );
}

export function Comments({ comments }: Heading): VNode {
  return (
    <Section title="Your comments" note="not sent yet">
      <Rows items={comments} first={20} class="rows box">
        {({ place, text }, index) => (
          <li>
            <div class="comment">{text}</div>
            <button type="button" class="link" onClick={() => host.postMessage({ type: 'comment', index })}>
              {place}
            </button>
          </li>
        )}
      </Rows>
    </Section>
  );
}

export function Checks({ checks }: ShownAudit): VNode {
  return (
    <Section title="Checks">
      <Rows items={checks} first={20} class="rows box">
        {({ tone, name, result, notes, links }) => (
          <li>
            <Icon tone={tone} />
            <div>
              <p class="source check">
                <strong>{name}</strong> <span class="muted">{result}</span>
                {links.map((link) => (
                  <EvidenceLink key={link.label} link={link} />
                ))}
              </p>
              <Proofs proofs={notes} />
            </div>
          </li>
        )}
      </Rows>
    </Section>
  );
}

export function Rounds({ rounds, round }: ShownAudit): VNode {
  return (
    <Section title="Rounds">
      <Rows items={rounds.map((each, index) => ({ ...each, number: index + 1 })).reverse()} first={10} class="rows box">
        {({ tone, text, number }) => (
          <li>
            <Icon tone={tone} />
            <p class="source check">
              {number === round ? (
                <strong>Round {number}</strong>
              ) : (
                <button type="button" class="link" onClick={() => host.postMessage({ type: 'round', round: number })}>
                  Round {number}
                </button>
              )}{' '}
              <span class="muted">{text}</span>
            </p>
          </li>
        )}
      </Rows>
    </Section>
  );
}

const clock = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
});

export function Timeline({ timeline }: Pick<PageState, 'timeline'>): VNode {
  return (
    <Section title="Timeline" note="newest first">
      <Rows items={timeline.toReversed()} first={15} class="timeline">
        {({ at, text }) => (
          <li class="moment">
            <time class="muted">{clock.format(at)}</time> <span>{text}</span>
          </li>
        )}
      </Rows>
    </Section>
  );
}

export function Notes({ notes }: Heading): VNode {
  return (
    <Section title="Notes">
      {notes.map((note) => (
        <p key={note} class="muted">
          {note}
        </p>
      ))}
    </Section>
  );
}
