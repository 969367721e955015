import * as vscode from 'vscode';
import { plainText } from '../commands';

/** A row under the goal. */
export interface Option<Draft> extends vscode.QuickPickItem {
  /** Asks for a new value. Escape gives undefined, and changes nothing. */
  change(): Thenable<Partial<Draft> | undefined>;
}

export function option<Draft>(label: string, value: string, change: Option<Draft>['change']): Option<Draft> {
  return { label, description: plainText(value), alwaysShow: true, change };
}

export function changesOption({ includeChanges }: { includeChanges?: boolean }): Option<{ includeChanges: boolean }> {
  const value = includeChanges ? 'included' : 'left out';
  return option('$(diff) Uncommitted changes', value, async () => ({ includeChanges: !includeChanges }));
}

interface Box<Draft> {
  title: string;
  placeholder: string;
  options(draft: Draft): Option<Draft>[];
  /** Whether the options say enough to start with no goal. */
  suffices?(draft: Draft): boolean;
}

/** Asks for a goal, and comes back to it after each option. Undefined when the person backs out. */
export async function compose<Draft extends { goal: string }>(
  draft: Draft,
  box: Box<Draft>,
): Promise<Draft | undefined> {
  const answer = await askGoal(draft, box);
  if (!answer) return undefined;
  const { goal, option } = answer;
  return option ? compose({ ...draft, goal, ...(await option.change()) }, box) : { ...draft, goal };
}

/** One line and Enter starts the work; the rows below the first change an option instead. */
function askGoal<Draft extends { goal: string }>(
  draft: Draft,
  { title, placeholder, ...box }: Box<Draft>,
): Promise<{ goal: string; option?: Option<Draft> } | undefined> {
  const { goal } = draft;
  const options = box.options(draft);
  const suffices = box.suffices?.(draft);
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem | Option<Draft>>();
  // The first row repeats the goal, so that no option can match it better and take its place.
  const render = (typed: string): void => {
    const label = `$(play) ${plainText(typed) || 'Start'}`;
    const description = typed || suffices ? 'Enter to start' : 'type a goal first';
    const [first] = picker.items;
    // New rows would swallow a click that is under way.
    if (first?.label === label && first.description === description) return;
    picker.items = [{ label, description, alwaysShow: true }, ...options];
  };
  Object.assign(picker, { title, placeholder, ignoreFocusOut: true });
  render(goal);
  return new Promise((resolve) => {
    picker.onDidChangeValue(render);
    picker.onDidAccept(() => {
      const option = options.find((option) => option === picker.selectedItems[0]);
      if (!option && !suffices && !picker.value.trim()) return;
      resolve({ goal: picker.value.trim(), option });
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
    // Set before showing, the goal would be selected, and the next key would replace it.
    if (goal) picker.value = goal;
  });
}
