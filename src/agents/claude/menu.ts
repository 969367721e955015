/** A dialog as Claude Code shows for folder trust, new MCP servers or an API key. */
export interface Menu {
  title: string;
  /** The whole dialog without its cursor, which is what the person's answer is about. */
  text: string;
  /** What the person may answer. */
  options: string[];
  rows: string[];
  selected: number;
}

const CURSOR = '❯';
const TICK_BOX = /^\s*\[.\] /;
const REJECT_ALL = 'Reject all';

export function readMenu(screen: string): Menu | undefined {
  // Within a session, a rule with its name lies below the dialog.
  const all = screen
    .trimEnd()
    .replace(/\n─{10}.*$/, '')
    .split('\n');
  const footer = all.pop() ?? '';
  const lines = all.slice(all.findLastIndex((line) => /^\s*─{10}/.test(line)) + 1);
  const cursor = lines.findLastIndex((line) => line.trimStart().startsWith(`${CURSOR} `));
  const plain = lines.map((line) => line.replace(CURSOR, ' '));
  const ticks = plain.some((line) => TICK_BOX.test(line));
  if (cursor < 0 || !(ticks ? /esc to reject all/i : /enter to confirm/i).test(footer)) return undefined;

  const indent = (index: number): number => plain[index]?.search(/\S/) ?? -1;
  const isRow = (index: number): boolean => (ticks ? indent(index) >= 0 : indent(index) === indent(cursor));
  let [first, last] = [cursor, cursor];
  while (isRow(first - 1)) first--;
  while (isRow(last + 1)) last++;
  const rows = plain.slice(first, last + 1).map((line) => line.trim().replace(/^\d+\. /, ''));
  const options = ticks ? [...rows.filter((row) => !TICK_BOX.test(row)), REJECT_ALL] : rows;
  const text = plain.join('\n').replace(/^\n+|\s+$/g, '');
  return { title: text.trim().split('\n')[0] ?? '', text, options, rows, selected: cursor - first };
}

/** The next step towards one of the menu's options. */
export function nextKey({ rows, selected }: Menu, option: string): 'Up' | 'Down' | 'Enter' | 'Escape' {
  const wanted = rows.indexOf(option);
  if (wanted < 0) return 'Escape';
  if (wanted === selected) return 'Enter';
  return wanted > selected ? 'Down' : 'Up';
}
