/** A one-choice dialog, as Claude Code shows for folder trust, a new MCP server or an API key. */
export interface Menu {
  title: string;
  /** The whole dialog without its cursor, which is what the person's answer is about. */
  text: string;
  options: string[];
  selected: number;
}

const CURSOR = '❯';

export function readMenu(screen: string): Menu | undefined {
  const all = screen.split('\n');
  const lines = all.slice(all.findLastIndex((line) => /^\s*─{10}/.test(line)) + 1);
  const footer = lines.findLastIndex((line) => line.trim());
  const cursor = lines.findLastIndex((line) => line.trimStart().startsWith(`${CURSOR} `));
  if (cursor < 0 || !/enter to confirm/i.test(lines[footer] ?? '')) return undefined;

  const plain = lines.slice(0, footer).map((line) => line.replace(CURSOR, ' '));
  const indent = (index: number): number | undefined => plain[index]?.search(/\S/);
  let [first, last] = [cursor, cursor];
  while (indent(first - 1) === indent(cursor)) first--;
  while (indent(last + 1) === indent(cursor)) last++;
  const options = plain.slice(first, last + 1).map((line) => line.trim().replace(/^\d+\. /, ''));
  // In a list of tick boxes, Enter confirms the whole list and not the row.
  if (options.some((option) => /^\[.\]/.test(option))) return undefined;
  const text = plain.join('\n').replace(/^\n+|\s+$/g, '');
  return { title: text.trim().split('\n')[0] ?? '', text, options, selected: cursor - first };
}
