import MarkdownIt from 'markdown-it';
import { fenced, inert, oneLine } from '../../../../core/text';

const markdown = new MarkdownIt({ linkify: true });
/** What would notify somebody, load an image, or be HTML, which can hide all that follows it. */
const ACTIVE = /(?<![a-z\d])@(?=[\w\\])|!(?=\[)|<|&(?=#?\w+;)/gi;
const HARMLESS: Record<string, string> = { '@': '@\u200b', '!': '!\u200b', '<': '&lt;', '&': '&amp;' };
const MARK = '\ue000';

/** An agent's Markdown, made to do nothing on a forge but be read. Code stays as it is. */
export function harmless(written: string): string {
  const text = inert(written).replaceAll(MARK, '');
  // Each place is marked, and the parser says which of the marks lie in code.
  const marked = `${text.replace(ACTIVE, (sign, at) => `${sign}${MARK}${at}${MARK}`)}\n\n${MARK}end`;
  const code = markdown
    .parse(marked, {})
    .flatMap((token) => token.children ?? token)
    .flatMap(({ type, content }) => (['fence', 'code_block', 'code_inline'].includes(type) ? content : []))
    .join('\n');
  if (code.includes(`${MARK}end`)) return fenced(text);
  return text.replace(ACTIVE, (sign, at) => (code.includes(`${MARK}${at}${MARK}`) ? sign : (HARMLESS[sign] ?? '')));
}

/** A title may become a commit's subject, so it gets no invisible character. */
export function titleOf(subject: string): string {
  return oneLine(subject, 240).replace(/`[^`]+`|(?<![a-z\d])@[\w/-]+/gi, (found) =>
    found.startsWith('@') ? `\`${found}\`` : found,
  );
}
