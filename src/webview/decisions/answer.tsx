import '@vscode-elements/elements/dist/vscode-checkbox/index.js';
import type { VNode } from 'preact';
import type { Choice } from '../../core/questions';
import type { Draft, Item } from '../../extension/decisions/messages';
import { choiceForEnter, effectOf, hindrance } from './choices';

interface Props {
  item: Item;
  draft: Draft;
  /** An answer is on its way, or the decision is closed. Controls keep the focus, so they are not `disabled`. */
  locked: boolean;
  onDraft(draft: Draft): void;
  /** Without a choice, what is ticked is the answer. */
  onAnswer(choice?: Choice): void;
}

/** The choices and the text box of one decision. */
export function Answer({ item: { choices, multiSelect }, draft, locked, onDraft, onAnswer }: Props): VNode {
  const listed = choices.filter(({ words }) => words !== 'required');
  const written = choices.filter(({ words }) => words === 'required');
  const onEnter = choiceForEnter(choices);
  const toggle = (id: string): void => {
    const others = draft.ticked.filter((ticked) => ticked !== id);
    onDraft({ ...draft, ticked: draft.ticked.includes(id) ? others : [...others, id] });
  };
  const sendOnEnter = (event: KeyboardEvent): void => {
    if (!onEnter || event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    onAnswer(onEnter);
  };
  const button = (choice: Choice): VNode => {
    const effect = effectOf(choice, draft);
    const ready = !locked && !hindrance(choice, draft);
    return (
      <button
        key={choice.id}
        type="button"
        class={`button choice ${ready && choice === onEnter ? 'primary' : ''}`}
        aria-label={choice.label}
        aria-description={effect}
        aria-disabled={!ready}
        onClick={() => onAnswer(choice)}
      >
        {choice.label}
        {effect && <small>{effect}</small>}
      </button>
    );
  };

  return (
    <div class="answer">
      {listed.length > 0 && (
        <fieldset class={multiSelect ? 'ticks' : 'choices'} aria-label="Choices">
          {listed.map((choice) =>
            multiSelect ? (
              <vscode-checkbox
                key={choice.id}
                checked={draft.ticked.includes(choice.id)}
                onChange={() => toggle(choice.id)}
              >
                {choice.label}
              </vscode-checkbox>
            ) : (
              button(choice)
            ),
          )}
        </fieldset>
      )}
      {choices.some(({ words }) => words) && (
        <textarea
          rows={1}
          aria-label="Your words"
          aria-description={onEnter ? `Enter chooses “${onEnter.label}”. Shift+Enter starts a new line.` : undefined}
          placeholder={
            written.length === 0 ? 'Words to go with your choice' : listed.length > 0 ? 'Your own words' : 'Your answer'
          }
          readOnly={locked}
          value={draft.text}
          onInput={(event) => onDraft({ ...draft, text: event.currentTarget.value })}
          onKeyDown={sendOnEnter}
        />
      )}
      {written.map(button)}
      {multiSelect && written.length === 0 && (
        <button type="button" class="button choice" aria-disabled={locked} onClick={() => onAnswer()}>
          Send as the answer
        </button>
      )}
    </div>
  );
}
