import MarkdownIt from 'markdown-it';
import type { Cli } from '../../../core/candidate';

/** Whether a reply addresses a CLI. Code does not count, nor an address or a package such as `@codex/sdk`. */
export function mentions(reply: string, cli: Cli): boolean {
  const mention = new RegExp(`(?<![\\w@/.-])@${cli}(?![\\w/-]|\\.\\w)`, 'i');
  if (!mention.test(reply)) return false;
  const inlines = new MarkdownIt().parse(reply, {}).flatMap(({ children }) => children ?? []);
  return inlines.some(({ type, content }) => type === 'text' && mention.test(content));
}
