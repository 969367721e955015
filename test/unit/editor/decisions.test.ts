import { describe, expect, test } from 'vitest';
import { inbox } from '../../../src/extension/decisions/inbox';
import { itemOf, wordsOf } from '../../../src/extension/decisions/items';
import { fromPanelSchema } from '../../../src/extension/decisions/messages';
import { choiceForEnter, effectOf, hindrance, unsentWords } from '../../../src/webview/decisions/choices';
import { initialState, reduce } from '../../../src/webview/decisions/state';

const decision = (id, openedAt, more = {}) => ({
  id,
  task: 'task',
  kind: 'ask',
  question: `${id}?`,
  choices: [],
  openedAt,
  deferred: false,
  ...more,
});
const repository = (name, decisions) => ({ root: `/${name}`, name, overview: { tasks: [], seats: [], decisions } });

describe('the inbox', () => {
  test('merges repositories, oldest first and deferred last, and tells equal ids apart', () => {
    const entries = inbox([
      repository('a', [decision('d1', 1, { deferred: true }), decision('d2', 4)]),
      repository('b', [decision('d1', 1), decision('d2', 3)]),
    ]);
    expect(entries.map((entry) => `${itemOf(entry, true).task} ${entry.decision.id}`)).toEqual([
      'b: task d1',
      'b: task d2',
      'a: task d2',
      'a: task d1',
    ]);
    expect(new Set(entries.map(({ key }) => key)).size).toBe(4);
  });

  test('shows options without hidden characters, and answers with them as they were asked', () => {
    const choices = ['\u001b[31mred', 'green', 'blue\u202e'].map((label, index) => ({ id: `${index}`, label }));
    const asked = decision('d1', 1, { choices });
    expect(itemOf(inbox([repository('a', [asked])])[0], false).choices.map(({ label }) => label)).toEqual([
      'red',
      'green',
      'blue',
    ]);
    expect(wordsOf(asked, { ticked: ['2', '1'], text: ' and gold\n' })).toBe('green, blue\u202e, and gold');
  });

  test('renders a question, but shows a command that is up for approval as it is', () => {
    const shown = (kind) =>
      itemOf(inbox([repository('a', [decision('d1', 1, { kind, question: 'rm *a*' })])])[0], false).question[0]
        .children;
    expect(shown('ask')).toMatchObject(['rm ', { tag: 'em' }]);
    expect(shown('permission')).toEqual(['rm *a*']);
  });

  test('takes only known messages from the page', () => {
    expect(fromPanelSchema.safeParse({ type: 'open', key: 'k', link: 'review' }).success).toBe(true);
    expect(fromPanelSchema.safeParse({ type: 'open', key: 'k', link: 'workbench.action.quit' }).success).toBe(false);
  });
});

describe('the panel', () => {
  const open = (...names) => ({
    type: 'inbox',
    problems: [],
    items: names.map((name) => ({ key: name[0], openedAt: name.charCodeAt(0), deferred: name.endsWith('~') })),
  });
  const stateAfter = (...actions) => actions.reduce(reduce, initialState);
  const shown = (state) => state.rows.map(({ item, closed }) => item.key + (closed ? ' closed' : ''));
  const pointer = (inside) => ({ type: 'pointer', inside });
  const draft = { type: 'draft', key: 'a', draft: { ticked: [], text: 'half a thought' } };

  test('moves nothing under the pointer, and tidies up once it has left', () => {
    const steps = [open('b', 'a~'), pointer(true), open('c', 'a~')];
    expect(shown(stateAfter(...steps))).toEqual(['b closed', 'a', 'c']);
    expect(shown(stateAfter(...steps, pointer(false)))).toEqual(['c', 'a']);
  });

  test('keeps the card that has the focus, and its draft, when someone else answers it', () => {
    const steps = [
      open('a', 'b'),
      { type: 'focused', key: 'a' },
      draft,
      open(),
      { type: 'history', items: [{ key: 'a' }] },
    ];
    expect(shown(stateAfter(...steps))).toEqual(['a closed']);
    expect(stateAfter(...steps).drafts).toEqual({ a: draft.draft });
    expect(shown(stateAfter(...steps, { type: 'focused' }))).toEqual([]);
  });

  test('removes an answered card at once, whichever of outcome and inbox comes first', () => {
    const start = [open('a', 'b'), pointer(true), { type: 'sending', key: 'a', what: 'answer' }];
    const outcome = { type: 'outcome', key: 'a' };
    expect(shown(stateAfter(...start, outcome))).toEqual(['b']);
    expect(shown(stateAfter(...start, outcome, open('b')))).toEqual(['b']);
    expect(shown(stateAfter(...start, open('b'), outcome))).toEqual(['b']);
  });

  test('shows a refusal and keeps the draft', () => {
    const sending = { type: 'sending', key: 'a', what: 'answer' };
    const state = stateAfter(open('a'), draft, sending, { type: 'outcome', key: 'a', error: 'No.' });
    expect(state.rows).toMatchObject([{ error: 'No.', sending: undefined, closed: false }]);
    expect(state.drafts).toEqual({ a: draft.draft });
  });
});

describe('typed words', () => {
  const typed = { ticked: [], text: "don't commit" };
  const [approve, cancel] = [{ label: 'Approve', words: 'optional', risky: true }, { label: 'Do not commit' }];
  const [write, commit] = [
    { label: 'Send', words: 'required' },
    { label: 'Commit', words: 'required', risky: true },
  ];

  test('are sent by Enter, which never commits, approves or refuses', () => {
    expect(choiceForEnter([cancel, write])).toBe(write);
    expect(choiceForEnter([cancel, commit])).toBeUndefined();
    expect(choiceForEnter([approve, { label: 'Deny', words: 'optional' }])).toBeUndefined();
  });

  test('go with a choice that says so, and hold back one that would drop them', () => {
    expect([effectOf(approve, typed), hindrance(approve, typed)]).toEqual(['With your words.', undefined]);
    expect(hindrance(cancel, typed)).toContain('takes no words');
    expect(hindrance(commit, { ticked: [], text: ' ' })).toContain('needs your words');
  });
});

test('words stay in the history when their decision closes without them', () => {
  const draft = { ticked: [], text: 'Keep the carts table ' };
  const endings = [undefined, 'Approve', 'Approve: Keep the carts table'];
  expect(endings.map((answer) => unsentWords({ answer }, draft))).toEqual([
    'Keep the carts table',
    'Keep the carts table',
    undefined,
  ]);
});
