import * as vscode from 'vscode';
import { inert } from '../../core/text';
import type { PickedTask } from '../commands';

/** The gate holds the work to its goal, so the person sees all of the new one first. */
export async function acceptGoal({ repository, task }: PickedTask): Promise<void> {
  if (!task.proposal) return;
  const { goal } = task.proposal;
  const terms = [
    goal.statement,
    `Mode: ${goal.mode}`,
    `Scope: ${goal.scope.join(', ') || 'the whole repository'}`,
    ...(goal.nonGoals.length > 0 ? [`Not a goal: ${goal.nonGoals.join(', ')}`] : []),
  ];
  const detail = inert(terms.join('\n'));
  if (!(await vscode.window.showInformationMessage('Make this the task’s goal?', { modal: true, detail }, 'Accept')))
    return;
  await repository.call('goal_set', { task: task.id, ...goal, reason: 'The proposed goal was accepted' });
}
