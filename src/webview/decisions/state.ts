import type { ClosedItem, Draft, Item, ToPanel } from '../../extension/decisions/messages';

export interface Row {
  item: Item;
  /** Closed by someone else, and kept on screen because the person is at it. */
  closed: boolean;
  sending?: 'answer' | 'defer';
  error?: string;
}

export interface State {
  /** Absent until the editor has sent it. */
  inbox?: Item[];
  problems: string[];
  history: ClosedItem[];
  rows: Row[];
  drafts: Record<string, Draft>;
  /** It is the panel in the editor area. */
  wide: boolean;
  pointerInside: boolean;
  focused?: string;
  /** For screen readers. */
  announcement: string;
}

export type Action =
  | Exclude<ToPanel, { type: 'focus' }>
  | { type: 'sending'; key: string; what: Row['sending'] }
  | { type: 'pointer'; inside: boolean }
  | { type: 'focused'; key?: string };

export const initialState: State = {
  problems: [],
  history: [],
  rows: [],
  drafts: {},
  wide: false,
  pointerInside: false,
  announcement: '',
};

export function reduce(state: State, action: Action): State {
  switch (action.type) {
    case 'setup':
      return { ...state, wide: action.wide, drafts: action.drafts };
    case 'inbox': {
      const arrived = state.inbox && action.items.filter(({ key }) => !state.inbox?.some((item) => item.key === key));
      const news = arrived?.map(({ task, title }) => `New decision for ${task}: ${title}`).join(' ');
      return arranged({
        ...state,
        inbox: action.items,
        problems: action.problems,
        announcement: news || state.announcement,
      });
    }
    case 'history':
      return arranged({ ...state, history: action.items });
    case 'draft':
      return withRow({ ...state, drafts: { ...state.drafts, [action.key]: action.draft } }, action.key, {
        error: undefined,
      });
    case 'sending':
      return withRow(state, action.key, { sending: action.what, error: undefined });
    case 'outcome':
      return action.error
        ? withRow(state, action.key, { sending: undefined, error: action.error })
        : accepted(state, action.key);
    case 'pointer':
      return arranged({ ...state, pointerInside: action.inside });
    case 'focused':
      return arranged({ ...state, focused: action.key });
  }
}

function withRow(state: State, key: string, change: Partial<Row>): State {
  return { ...state, rows: state.rows.map((row) => (row.item.key === key ? { ...row, ...change } : row)) };
}

/** The person expects the list to move once they have dealt with a row, so this does not wait for the pointer to leave. */
function accepted(state: State, key: string): State {
  const deferred = state.rows.find((row) => row.item.key === key)?.sending === 'defer';
  const others = state.inbox?.filter((item) => item.key !== key);
  return arranged({
    ...state,
    inbox: deferred ? state.inbox : others,
    rows: state.rows.filter((row) => row.item.key !== key && (!row.closed || row.sending)).sort(byTurn),
    announcement: `${deferred ? 'Put off until later' : 'Answered'}. ${others?.length ?? 0} more open.`,
  });
}

/** Under the pointer no row moves or goes, and new ones join at the end. Elsewhere only a row in use outlives its decision. */
function arranged(state: State): State {
  const open = new Map(state.inbox?.map((item) => [item.key, item]));
  const kept = state.rows
    .map((row) => ({ ...row, item: open.get(row.item.key) ?? row.item, closed: !open.has(row.item.key) }))
    .filter(({ item, closed, sending }) => !closed || sending || state.pointerInside || item.key === state.focused);
  const known = new Set(kept.map(({ item }) => item.key));
  const rows = [...kept, ...[...open.values()].flatMap((item) => (known.has(item.key) ? [] : { item, closed: false }))];
  if (!state.pointerInside) rows.sort(byTurn);
  return { ...state, rows };
}

function byTurn({ item: a }: Row, { item: b }: Row): number {
  return Number(a.deferred) - Number(b.deferred) || a.openedAt - b.openedAt;
}
