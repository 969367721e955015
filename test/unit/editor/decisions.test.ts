import { describe, expect, test } from 'vitest';
import { answerText, inbox, itemOf } from '../../../src/extension/decisions/inbox';
import { fromPanelSchema } from '../../../src/extension/decisions/messages';
import { initialState, reduce } from '../../../src/webview/state';
import { inertMarkdown } from '../../../src/webview/text';

const decision = (id, openedAt, more = {}) => ({
  id,
  task: 'task',
  kind: 'ask',
  question: `${id}?`,
  options: [],
  freeText: true,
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
      'b/task d1',
      'b/task d2',
      'a/task d2',
      'a/task d1',
    ]);
    expect(new Set(entries.map(({ key }) => key)).size).toBe(4);
  });

  test('shows options without hidden characters, and answers with them as they were asked', () => {
    const asked = decision('d1', 1, { options: ['\u001b[31mred', 'green', 'blue\u202e'] });
    expect(itemOf(inbox([repository('a', [asked])])[0], false).options).toEqual(['red', 'green', 'blue']);
    expect(answerText(asked, { chosen: [2, 1], text: ' and gold\n' })).toBe('green, blue\u202e, and gold');
  });

  test('takes only known messages from the page', () => {
    expect(fromPanelSchema.safeParse({ type: 'open', key: 'k', link: 'audit' }).success).toBe(true);
    expect(fromPanelSchema.safeParse({ type: 'open', key: 'k', link: 'workbench.action.quit' }).success).toBe(false);
  });
});

describe('the panel', () => {
  const open = (...names) => ({
    type: 'inbox',
    problems: [],
    items: names.map((name) => ({ key: name[0], openedAt: name.charCodeAt(0), deferred: name.endsWith('~') })),
  });
  const stateAfter = (...actions) => actions.reduce(reduce, initialState({}));
  const shown = (state) => state.rows.map(({ item, closed }) => item.key + (closed ? ' closed' : ''));
  const pointer = (inside) => ({ type: 'pointer', inside });
  const draft = { type: 'draft', key: 'a', reply: { chosen: [], text: 'half a thought' } };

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
    expect(stateAfter(...steps).drafts).toEqual({ a: draft.reply });
    expect(shown(stateAfter(...steps, { type: 'focused' }))).toEqual([]);
  });

  test('drops a draft only when the history shows its decision closed', () => {
    expect(stateAfter(open('a'), draft, open(), open('a')).drafts).toEqual({ a: draft.reply });
    expect(stateAfter(open('a'), draft, open(), { type: 'history', items: [{ key: 'a' }] }).drafts).toEqual({});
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
    expect(state.drafts).toEqual({ a: draft.reply });
  });
});

test.each([
  '<img src=x onerror=alert(1)><script>alert(1)</script>',
  '[run](command:workbench.action.quit) <command:workbench.action.quit>',
  '![pixel](https://example.invalid/pixel.png) https://example.invalid',
  '[ref]\n\n[ref]: command:workbench.action.quit',
])('agent Markdown stays text: %s', (text) => {
  expect(
    inertMarkdown(`**bold** ${text}`)
      .match(/(?<=<)\w+/g)
      ?.filter((tag) => tag !== 'p'),
  ).toEqual(['strong']);
});

test('an entity cannot turn a command around', () => {
  expect(inertMarkdown('rm &#x202E;fdp.txt')).not.toContain('\u202e');
});
