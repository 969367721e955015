import '@vscode-elements/elements/dist/vscode-button/index.js';
import '@vscode-elements/elements/dist/vscode-checkbox/index.js';
import type { VNode } from 'preact';
import type { Item, Reply } from '../extension/decisions/messages';

interface Props {
  item: Item;
  draft: Reply;
  /** An answer is on its way, or the decision is closed. Controls keep the focus, so they are not `disabled`. */
  locked: boolean;
  onDraft(reply: Reply): void;
  onAnswer(reply: Reply): void;
}

/** The options and the text box of one decision. */
export function Answer({ item, draft, locked, onDraft, onAnswer }: Props): VNode {
  const ready = draft.chosen.length > 0 || draft.text.trim() !== '';
  const send = (): void => {
    if (ready) onAnswer(draft);
  };
  const toggle = (index: number): void => {
    const others = draft.chosen.filter((chosen) => chosen !== index);
    onDraft({ ...draft, chosen: draft.chosen.includes(index) ? others : [...others, index] });
  };
  const sendOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  };

  return (
    <>
      {item.options.length > 0 && (
        <fieldset class={item.multiSelect ? 'choices' : 'options'} aria-label="Options">
          {item.options.map((option, index) =>
            item.multiSelect ? (
              <vscode-checkbox key={index} checked={draft.chosen.includes(index)} onChange={() => toggle(index)}>
                {option}
              </vscode-checkbox>
            ) : (
              <button
                key={index}
                type="button"
                aria-disabled={locked}
                onClick={() => onAnswer({ chosen: [index], text: '' })}
              >
                {option}
              </button>
            ),
          )}
        </fieldset>
      )}
      {(item.freeText || item.multiSelect) && (
        <div class="words">
          {item.freeText && (
            <textarea
              rows={1}
              aria-label="Your answer"
              aria-description="Enter sends. Shift+Enter starts a new line."
              placeholder={item.options.length > 0 ? 'Your own words' : 'Your answer'}
              readOnly={locked}
              value={draft.text}
              onInput={(event) => onDraft({ ...draft, text: event.currentTarget.value })}
              onKeyDown={sendOnEnter}
            />
          )}
          <vscode-button aria-disabled={locked || !ready} onClick={send}>
            Send
          </vscode-button>
        </div>
      )}
    </>
  );
}
