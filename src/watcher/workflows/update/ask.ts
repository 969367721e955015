import { mergedName } from '../../../core/progress';
import type { Task } from '../../../core/state';
import type { Ask, Option } from '../../kernel/workflow';
import type { Side, UnmarkedConflict } from '../../tasks/git/merge';

/** Who did what to the file, as the end of a sentence that starts with its name. */
export function describeConflict(task: Task, { versions: { base, ours, theirs } }: UnmarkedConflict): string {
  const baseBranch = mergedName(task);
  if (ours && theirs) return `was changed by both the task and ${baseBranch}, and cannot be merged line by line`;
  if (!ours && !theirs) return `was renamed by both the task and ${baseBranch}`;
  const [keeper, other] = ours ? ['the task', baseBranch] : [baseBranch, 'the task'];
  return base ? `was changed by ${keeper} and deleted by ${other}` : `is a file in ${keeper}, but not in ${other}`;
}

/** A seat would find no markers here and report the merge as done, so the person chooses, one file at a time. */
export function conflictAsk(task: Task): Ask | undefined {
  const { conflicts = [], sides, base } = task.update?.unmarked ?? {};
  const open = conflicts.filter(({ path }) => !sides?.has(path));
  const [first] = open;
  if (!first) return undefined;
  const options = (conflicts: typeof open, id: string, suffix: string): Option[] =>
    Object.entries({ ours: "Keep the task's", theirs: `Take ${mergedName(task)}'s` }).map(([side, label]) => ({
      id: side + id,
      label: label + suffix,
      relayable: true,
      chosen: () => [
        { type: 'update.side-chosen', task: task.id, paths: conflicts.map(({ path }) => path), side: side as Side },
      ],
    }));
  const error = { kind: 'failed', message: 'The update was cancelled.' } as const;
  return {
    key: `conflict ${task.updates} ${base} ${first.path}`,
    kind: 'conflict',
    question: `${first.path} ${first.description}. Which side wins?`,
    detail: `The other side's version stays in git. The merged work is verified again before it can land.`,
    options: [
      ...options([first], '', ''),
      ...(open.length > 1 ? options(open, '-all', ` for all ${open.length} such files`) : []),
      {
        id: 'cancel',
        label: 'Do not merge now',
        relayable: true,
        chosen: () => [{ type: 'update.ended', task: task.id, error }],
      },
    ],
  };
}
