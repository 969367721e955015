import type { Task } from './state';
import { fenced, inert, normalizeText, oneLine } from './text';

export type Issue = NonNullable<Task['issue']>;
export type Origin = NonNullable<Task['origin']>;

/** The goal of a task that was given none. It quotes nobody, as a goal counts as the person's own words. */
export function impliedGoal({ issue, origin }: { issue?: Pick<Issue, 'number'>; origin?: Origin }): string | undefined {
  if (issue) return `Resolve issue #${issue.number}`;
  return origin && `Check and finish ${originName(origin)}`;
}

export function originName({ name, pullRequest }: Origin): string {
  return pullRequest ? `pull request #${pullRequest.number}` : `the work on ${name}`;
}

/** What others wrote about the task, each piece fenced. */
export function materialOf({ issue, origin }: Pick<Task, 'issue' | 'origin'>): string[] {
  const pieces = [
    issue && `Issue #${issue.number} (${issue.url}):\n${fenced(`${issue.title}\n\n${issue.text}`)}`,
    origin?.text && `What its authors say of ${originName(origin)}:\n${fenced(origin.text)}`,
  ];
  return pieces.flatMap((piece) => piece || []);
}

/** The acceptance items that the person wrote, and not an issue's author. */
export function ownAcceptance(acceptance: string[], fromIssue: string[] = []): string[] {
  return acceptance.filter((item) => !fromIssue.includes(item));
}

export function isImage(path: string): boolean {
  return /\.(png|jpe?g|gif|webp)$/i.test(path);
}

const CODE = /^ *(`{3,}|~{3,})[\s\S]*?(?:^ *\1|(?![\s\S]))|`[^`\n]+`/.source;

/** Without the comments that a forge's page hides, so that the seat reads no more than the person did. */
export function visibleText(markdown: string): string {
  const codeOrComment = new RegExp(`${CODE}|<!--[\\s\\S]*?(?:-->|(?![\\s\\S]))`, 'gm');
  return inert(normalizeText(markdown))
    .replace(codeOrComment, (found) => (found.startsWith('<!--') ? '' : found))
    .trim();
}

/** The boxes that are still open. Ticked ones are done, or are a template's "I have searched". */
export function checklistOf(markdown: string): string[] {
  const prose = visibleText(markdown).replace(new RegExp(CODE, 'gm'), (found, fence) => (fence ? '' : found));
  const items = [...prose.matchAll(/^[ \t]*(?:[-*+]|\d+[.)]) +\[ \] +(\S.*)$/gm)];
  return [...new Set(items.map(([, item = '']) => oneLine(item, 500)))];
}
