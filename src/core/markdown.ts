import MarkdownIt from 'markdown-it';

/** What stands under one `#` heading, or before the first. */
export interface Section {
  /** In lower case, without a closing colon. */
  title: string;
  level: number;
  /** The heading's own line. */
  heading: string;
  body: string;
}

const markdown = new MarkdownIt();
markdown.core.ruler.enableOnly(['block']);
// In a file that people edit, indentation is slack and a line of dashes is a rule.
markdown.block.ruler.disable(['code', 'lheading', 'reference']);

export function sectionsOf(text: string): Section[] {
  const lines = text.split(/(?<=\n)/);
  const tokens = markdown.parse(text, {});
  const starts = tokens.flatMap(({ type, level, map, markup }, at) =>
    type === 'heading_open' && level === 0 && map
      ? {
          line: map[0],
          level: markup.length,
          title: (tokens[at + 1]?.content ?? '').replace(/[\s:]+$/, '').toLowerCase(),
        }
      : [],
  );
  return [{ line: -1, level: 0, title: '' }, ...starts].map(({ line, ...rest }, at) => ({
    ...rest,
    heading: lines[line] ?? '',
    body: lines.slice(line + 1, starts[at]?.line).join(''),
  }));
}

/** The entries of a list, at any depth, each on one line and without its checkbox. A line in no list is an entry too. */
export function itemsOf(text: string): string[] {
  return markdown
    .parse(text, {})
    .filter(({ type }) => type === 'inline' || type === 'fence')
    .flatMap(({ content, level }) => (level > 1 ? content : content.split(/\n(?=\S)/)))
    .map((entry) =>
      entry
        .replace(/^\[[ xX]?\]/, '')
        .replace(/\s*\n\s*/g, ' ')
        .trim(),
    )
    .filter(Boolean);
}
