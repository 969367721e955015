import { Icon } from './parts';
import './style.css';
import { render, type VNode } from 'preact';
import type { PageState } from '../../extension/review/page/messages';
import { Files } from './files';
import { host, keep } from './host';
import { Report } from './report';
import { Checks, Comments, Concerns, Notes, Rounds, Steps, Timeline, Verdict } from './sections';

function Page({ heading, audit, viewed = {}, timeline = [] }: Partial<PageState>): VNode {
  const judged = typeof audit === 'object' ? audit : undefined;
  return (
    <main>
      {heading && (
        <header class="heading">
          <h1>{heading.title}</h1>
          <p class="muted">
            {heading.state && <span class="state">{heading.state}</span>} {heading.facts.join(' · ')}
          </p>
        </header>
      )}
      {heading && judged && <Verdict audit={judged} heading={heading} />}
      {typeof audit === 'string' && (
        <section class="verdict idle" aria-label="Verdict">
          <div>
            <p>{audit}</p>
            {heading && <Steps {...heading} />}
          </div>
        </section>
      )}
      {heading?.warnings.map((warning) => (
        <p key={warning} class="warning">
          <Icon tone="warn" /> {warning}
        </p>
      ))}
      {heading && heading.comments.length > 0 && <Comments {...heading} />}
      {judged && (
        <div key={judged.round}>
          {judged.concerns.length > 0 && <Concerns {...judged} />}
          <Report {...judged} />
          {judged.checks.length > 0 && <Checks {...judged} />}
          {judged.files.length > 0 && <Files audit={judged} viewed={viewed} />}
          {judged.rounds.length > 1 && <Rounds {...judged} />}
        </div>
      )}
      {heading && heading.notes.length > 0 && <Notes {...heading} />}
      {timeline.length > 0 && <Timeline timeline={timeline} />}
    </main>
  );
}

const state: Partial<PageState> = {};
const roundOf = ({ audit }: Partial<PageState>): number | undefined =>
  typeof audit === 'object' ? audit.round : undefined;

host.listen((change) => {
  const [hadAudit, round] = [state.audit !== undefined, roundOf(state)];
  Object.assign(state, change);
  render(<Page {...state} />, document.body);
  if (change.reference) keep({ reference: change.reference });
  if (change.reveal) document.getElementById(change.reveal.section)?.scrollIntoView();
  else if (!hadAudit) window.scrollTo(0, host.getState()?.scroll ?? 0);
  else if (round !== roundOf(state)) window.scrollTo(0, 0);
});
window.addEventListener('scrollend', () => keep({ scroll: window.scrollY }));
host.postMessage({ type: 'ready' });
