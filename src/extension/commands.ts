import * as vscode from 'vscode';
import { cliTitles } from '../core/candidate';
import { errorData, PairWatchError } from '../core/errors';
import { oneLine } from '../core/text';
import type { SeatView, TaskView } from '../core/views';
import type { WatchedRepository } from './connection';
import { nameOf } from './names';
import type { Repositories } from './repositories';
import { standings } from './seats/standing';
import { stateOf, states } from './seats/states';
import { advice } from './wording';

/** What a task command takes. Tree nodes carry these fields. */
export interface TaskReference {
  root: string;
  task: string;
  seat?: string;
}

export interface PickedTask {
  repository: WatchedRepository;
  task: TaskView;
}

export interface PickedSeat extends PickedTask {
  seat: SeatView;
}

/** Notifications and input prompts turn `[text](target)` into a link, and labels turn `$(name)` into an icon. */
export function plainText(text: string, longest = 600): string {
  return oneLine(text, longest).replaceAll('](', ']\u200b(').replaceAll('$(', '$\u200b(');
}

export function showError(error: unknown): void {
  const { kind, message, hint = '' } = errorData(error);
  // Cut apart, so that a long cause leaves room for the next step.
  const text = [message, hint].map((part) => plainText(advice(part).replace(/(?<![.:])\n/g, '; '))).join(' ');
  void vscode.window
    .showErrorMessage(text.trim(), ...(kind === 'prerequisite' ? ['Check Setup'] : []))
    .then((pressed) => pressed && vscode.commands.executeCommand('pairWatch.doctor'));
}

/** Progress stays in the status bar. The task's row in the Seats view says more, and can cancel. */
export async function showProgress<Result>(title: string, work: Promise<Result>): Promise<Result> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);
}

/** Takes the whole id, such as `pairWatch.startTask`. A failure becomes a notification with its next step. */
export function registerCommand<Arguments extends unknown[]>(
  context: vscode.ExtensionContext,
  id: string,
  handler: (...args: Arguments) => unknown,
): void {
  const run = async (...args: Arguments): Promise<unknown> => {
    try {
      return await handler(...args);
    } catch (error) {
      return showError(error);
    }
  };
  context.subscriptions.push(vscode.commands.registerCommand(id, run));
}

/** Words that were typed and not used, by the title of their question. */
const unused = new Map<string, string>();

/** Asks for a line of text and uses it. After Escape, a failure, or `false` from `use`, the same question offers the words again. */
export async function withText(
  options: vscode.InputBoxOptions & { title: string },
  use: (text: string) => Promise<unknown>,
): Promise<void> {
  const text = await vscode.window.showInputBox({
    value: unused.get(options.title),
    ignoreFocusOut: true,
    ...options,
    validateInput(typed) {
      unused.set(options.title, typed);
      return options.validateInput?.(typed);
    },
  });
  if (!text?.trim()) return;
  unused.set(options.title, text);
  if ((await use(text)) !== false) unused.delete(options.title);
}

export async function pickRepository(repositories: Repositories): Promise<WatchedRepository | undefined> {
  const offered = await repositories.ofWorkspace();
  if (offered.length === 1) return offered[0];
  const items = offered.map((repository) => ({ label: plainText(repository.name), repository }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which repository?' }))?.repository;
}

/** The task that the argument names, else the only one that passes the filter, else the person's choice. */
export async function pickTask(
  repositories: Repositories,
  argument?: Partial<TaskReference>,
  filter: (task: TaskView, repository: WatchedRepository) => boolean = (task) => task.phase !== 'retired',
): Promise<PickedTask | undefined> {
  await repositories.ready;
  const tasks = repositories.all.flatMap((repository) =>
    repository.overview.tasks.map((task) => ({ repository, task })),
  );
  if (argument?.task) {
    const named = tasks.find(({ repository, task }) => repository.root === argument.root && task.id === argument.task);
    if (!named) throw new PairWatchError('input', `There is no task "${argument.task}" in this window.`);
    return named;
  }
  const fitting = tasks.filter(({ task, repository }) => filter(task, repository));
  if (fitting.length === 0) {
    void vscode.window.showInformationMessage(tasks.length ? 'No task is ready for that.' : 'There are no tasks yet.');
    return undefined;
  }
  if (fitting.length === 1) return fitting[0];
  const titles = new Map(
    repositories.all
      .flatMap(({ overview }) => standings(overview))
      .map((standing) => [standing.task, states[stateOf(standing)].title]),
  );
  const items = fitting.map((choice) => ({
    label: plainText(nameOf(choice.task, 70)),
    // Two tasks can have one goal.
    description: plainText(
      `${titles.get(choice.task)} · ${repositories.all.length > 1 ? `${choice.repository.name}/` : ''}${choice.task.id}`,
    ),
    choice,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which task?', matchOnDescription: true }))?.choice;
}

export async function pickSeat(
  repositories: Repositories,
  argument: Partial<TaskReference> | undefined,
  filter: (seat: SeatView) => boolean,
): Promise<PickedSeat | undefined> {
  const seatsOf = (task: TaskView, { overview }: WatchedRepository): SeatView[] =>
    overview.seats.filter(
      (seat) => seat.task === task.id && (argument?.seat ? seat.id === argument.seat : filter(seat)),
    );
  const picked = await pickTask(repositories, argument, (task, repository) => seatsOf(task, repository).length > 0);
  if (!picked) return undefined;
  const items = seatsOf(picked.task, picked.repository).map((seat) => ({
    label: cliTitles[seat.cli],
    description: plainText(`${seat.status} · ${seat.candidate}`),
    seat,
  }));
  if (items.length === 0) throw new PairWatchError('refused', 'No seat of this task is ready for that.');
  const item = items.length > 1 ? await vscode.window.showQuickPick(items, { placeHolder: 'Which seat?' }) : items[0];
  return item && { ...picked, seat: item.seat };
}
