import { PairWatchError } from '../../core/errors';
import { limits } from '../../core/limits';
import { checklistOf, type Issue, visibleText } from '../../core/material';
import { oneLine, shortened } from '../../core/text';
import { openForge } from '../../forge';
import type { GitContext } from '../../system/git';
import { findReference } from './reference';

/** The issue as it stands now, and what the person should know of it. */
export async function planIssue(context: GitContext, given: string): Promise<{ issue: Issue; note?: string }> {
  const reference = await findReference(context, given);
  const { number } = reference;
  const { url, title, body, author, state, isPullRequest, comments } = await openForge(context).issue(reference);
  if (isPullRequest)
    throw new PairWatchError('input', `#${number} is a pull request, not an issue.`, `Use --from ${given}.`);
  const text = [
    `@${author} opened it:\n${visibleText(body)}`,
    ...comments.map(({ author, body }) => `@${author} commented:\n${visibleText(body)}`),
  ].join('\n\n');
  const longest = limits.materialCharacters;
  const notes = [
    state === 'closed' && `Issue #${number} is closed.`,
    text.length > longest && `The seat gets only the first ${longest} characters of the issue and its comments.`,
  ];
  return {
    issue: { number, url, title: oneLine(title, 300), text: shortened(text, longest), checklist: checklistOf(body) },
    note: notes.filter(Boolean).join(' ') || undefined,
  };
}
