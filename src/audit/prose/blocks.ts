import MarkdownIt from 'markdown-it';

/** A paragraph, heading or table row that the author says in their own voice. */
export interface Block {
  /** As long as its source, with list and heading marks blanked, so that offsets hold. */
  text: string;
  start: number;
  kind: 'paragraph' | 'item' | 'heading' | 'row';
  /** The heading above it. */
  heading: string;
  /** What introduces its list: the parent item, or the line before. */
  leadIn: string;
}

/** How a dependency's own notes are folded into a message. */
const RELEASE_NOTES = /<summary>(?:release notes|changelog|[\w.-]+\/[\w.-]+ \()/i;

const markdown = new MarkdownIt({ html: true });
markdown.core.ruler.enableOnly(['block']);

/** Leaves out fences, block quotes and HTML, which hold what someone else said. */
export function readBlocks(source: string): Block[] {
  const lineStarts = [0, ...[...source.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const blocks: Block[] = [];
  const leadIns: string[] = [];
  let heading = '';
  let previous = '';
  let quoted = 0;
  let foreign = false;
  for (const { type, map, content } of markdown.parse(source.replaceAll('\r', ' '), {})) {
    if (type === 'html_block') foreign = RELEASE_NOTES.test(content) || (foreign && !content.includes('</details>'));
    else if (type === 'blockquote_open') quoted++;
    else if (type === 'blockquote_close') quoted--;
    else if (/_list_open$|^table_open$/.test(type)) leadIns.push(previous);
    else if (/_list_close$|^table_close$/.test(type)) {
      leadIns.pop();
      previous = '';
    } else if (map && quoted === 0 && !foreign && /^(paragraph|heading|tr)_open$/.test(type)) {
      const start = lineStarts[map[0]] ?? source.length;
      const text = source
        .slice(start, lineStarts[map[1]])
        .replace(/^[ \t]*(?:(?:[-*+]|\d+[.)]|#+)[ \t]+)*/, (marks) => ' '.repeat(marks.length));
      const listed = leadIns.length > 0 ? 'item' : 'paragraph';
      const kind = type === 'heading_open' ? 'heading' : type === 'tr_open' ? 'row' : listed;
      const line = text.trim();
      previous = line.slice(Math.max(line.lastIndexOf('\n'), line.lastIndexOf('. ')) + 1).slice(-200);
      if (kind === 'heading' || (kind === 'paragraph' && /^\*\*[^*\n]{1,60}\*\*:?$/.test(line))) heading = previous;
      blocks.push({ text, start, kind, heading, leadIn: leadIns.join('\n') });
    }
  }
  return blocks;
}
