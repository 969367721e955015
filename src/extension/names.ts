import { basename, dirname } from 'node:path';
import { impliedGoal } from '../core/material';
import { oneLine } from '../core/text';
import type { TaskView } from '../core/views';

/** What the editor calls a task: the first line of its goal, or the title of its issue. */
export function nameOf({ id, goal, issue }: Pick<TaskView, 'id' | 'goal' | 'issue'>, longest = 200): string {
  if (issue && goal === impliedGoal({ issue })) return oneLine(`#${issue.number} ${issue.title}`, longest);
  return (
    oneLine(
      goal
        .trim()
        .split('\n', 1)[0]
        ?.replace(/^#+\s*/, '') ?? '',
      longest,
    ) || id
  );
}

/** A repository's folder, with as many of its parents as tell it from the others. */
export function repositoryName(root: string, all: string[]): string {
  const namesakes = all.filter((other) => other !== root && basename(other) === basename(root));
  if (namesakes.length === 0) return basename(root);
  return `${repositoryName(dirname(root), namesakes.map(dirname))}/${basename(root)}`;
}
