import MarkdownIt from 'markdown-it';
import type { ClosedItem } from '../extension/decisions/messages';

const markdown = new MarkdownIt({ html: false, linkify: false, breaks: true }).disable([
  'link',
  'image',
  'autolink',
  'reference',
  // An entity could bring back a character that turns text around.
  'entity',
]);

/** HTML that only formats. Markup, links and images stay the text that the agent wrote. */
export function inertMarkdown(text: string): string {
  return markdown.render(text);
}

export function age(time: number, now: number): string {
  const minutes = Math.floor((now - time) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / (24 * 60))} days ago`;
}

export function closedBy({ answer, by }: ClosedItem): string {
  return answer === undefined ? 'No longer needed' : `Answered in the ${by === 'cli' ? 'CLI' : by}`;
}
