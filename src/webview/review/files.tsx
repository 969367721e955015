import type { VNode } from 'preact';
import type { PageState, ShownAudit, ShownFile } from '../../extension/review/page/messages';
import { host } from './host';
import { Icon, Rows, Section } from './parts';

export function Files({ audit: { files, round }, viewed }: { audit: ShownAudit; viewed: PageState['viewed'] }): VNode {
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  const seen = files.filter(({ path }) => viewed[path]).length;
  const note = (
    <>
      {seen} of {files.length.toLocaleString('en')} viewed <Lines added={total('added')} removed={total('removed')} />
    </>
  );
  const tools = (
    <>
      {round > 1 && (
        <button
          type="button"
          class="link"
          onClick={() => host.postMessage({ type: 'step', command: 'auditSinceLastRound' })}
        >
          Since round {round - 1}
        </button>
      )}
      <button type="button" class="link" onClick={() => host.postMessage({ type: 'diff' })}>
        Open the whole diff
      </button>
    </>
  );
  return (
    <Section title="Files" note={note} tools={tools}>
      <Rows items={files} first={50} class="rows box files">
        {(file) => <File key={file.path} file={file} viewed={viewed[file.path]} />}
      </Rows>
    </Section>
  );
}

function File({ file, viewed }: { file: ShownFile; viewed?: boolean }): VNode {
  const { path, shown, change, standing } = file;
  const cut = shown.lastIndexOf('/');
  const open = (): void =>
    host.postMessage({ type: 'evidence', evidence: { kind: 'diff', path, line: standing?.line, text: '' } });
  return (
    <li class={viewed ? 'file viewed' : 'file'}>
      <input
        type="checkbox"
        title="Viewed"
        aria-label={`Viewed ${shown}`}
        checked={viewed === true}
        onChange={({ currentTarget }) => host.postMessage({ type: 'viewed', path, viewed: currentTarget.checked })}
      />
      <button type="button" class="link path" title={shown} onClick={open}>
        {shown.slice(cut + 1)}{' '}
        <span class="muted">{[shown.slice(0, Math.max(cut, 0)), change].filter(Boolean).join(' · ')}</span>
      </button>
      {viewed === false && <span class="tag">edited since viewed</span>}
      {standing && (
        <span class="tag">
          <Icon tone={standing.tone} /> {standing.text}
        </span>
      )}
      <Lines {...file} />
    </li>
  );
}

function Lines({ added, removed }: Pick<ShownFile, 'added' | 'removed'>): VNode {
  return (
    <span class="lines">
      {added > 0 && <span class="good">+{added}</span>} {removed > 0 && <span class="bad">−{removed}</span>}
    </span>
  );
}
