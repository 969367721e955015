import * as vscode from 'vscode';
import { type Cli, clis, cliTitles, efforts, formatCandidate } from '../../core/candidate';
import type { Input } from '../../protocol/operations';
import { plainText } from '../commands';
import type { WatchedRepository } from '../repositories';

/** What the person has said so far. Whatever is absent is left to the settings. */
export interface Draft {
  repository: WatchedRepository;
  goal: string;
  cli?: Cli;
  model?: string;
  effort?: string;
  base?: string;
  scope?: string;
  includeChanges?: boolean;
}

export interface StartOption extends vscode.QuickPickItem {
  /** Asks for a new value. Escape gives undefined, and changes nothing. */
  change(): Promise<Partial<Draft> | undefined>;
}

const DEFAULT = 'from settings';

export function startInput({ goal, cli, model, effort, base, scope, includeChanges }: Draft): Input<'start'> {
  // A comma inside braces belongs to its glob.
  const globs = scope?.split(/,(?![^{]*})/).flatMap((glob) => glob.trim() || []);
  const implementer = cli && formatCandidate({ cli, model, effort });
  return { goal, implementer, base, scope: globs?.length ? globs : undefined, includeChanges };
}

/** The rows under the goal. A model and an effort belong to a CLI, so they appear once one is chosen. */
export function startOptions(draft: Draft, repositories: WatchedRepository[]): StartOption[] {
  const { cli, repository } = draft;
  const option = (label: string, value: string, change: StartOption['change']): StartOption => ({
    label,
    description: plainText(value),
    alwaysShow: true,
    change,
  });
  const options = [
    repositories.length > 1 &&
      option('$(repo) Repository', repository.name, () =>
        choose(
          'Repository',
          repositories.map((other) => [other.name, { repository: other, base: undefined }]),
        ),
      ),
    option('$(terminal) Agent', cli ? cliTitles[cli] : `CLI, model and effort ${DEFAULT}`, () => {
      const reset = { model: undefined, effort: undefined };
      const named = clis.map((cli): Choice => [cliTitles[cli], { ...reset, cli }]);
      return choose('Agent', [...named, ['From settings', { ...reset, cli: undefined }]]);
    }),
    cli &&
      option('$(chip) Model', draft.model ?? 'default', () => enter('model', draft, `A model of ${cliTitles[cli]}`)),
    cli &&
      option('$(dashboard) Effort', draft.effort ?? 'default', () =>
        choose(
          'Effort',
          [undefined, ...efforts[cli]].map((effort) => [effort ?? 'default', { effort }]),
        ),
      ),
    option('$(git-branch) Base', draft.base ?? 'current branch', () => chooseBase(repository)),
    option('$(filter) Scope', draft.scope ?? 'whole repository', () =>
      enter('scope', draft, 'Folders or globs, with commas between: src/auth, test/**'),
    ),
    option('$(diff) Uncommitted changes', draft.includeChanges ? 'included' : 'left out', async () => ({
      includeChanges: !draft.includeChanges,
    })),
  ];
  return options.filter((option) => !!option);
}

type Choice = [label: string, change: Partial<Draft>];

async function choose(title: string, choices: Choice[]): Promise<Partial<Draft> | undefined> {
  const items = choices.map(([label, change]) => ({ label: plainText(label), change }));
  return (await vscode.window.showQuickPick(items, { title: `Start Task: ${title}`, placeHolder: title }))?.change;
}

async function enter(field: 'model' | 'scope', draft: Draft, placeHolder: string): Promise<Partial<Draft> | undefined> {
  const text = await vscode.window.showInputBox({ title: `Start Task: ${field}`, value: draft[field], placeHolder });
  return text === undefined ? undefined : { [field]: text.trim() || undefined };
}

async function chooseBase({ checkout, env }: WatchedRepository): Promise<Partial<Draft> | undefined> {
  const { listBranches } = await import('../../system/git-reads');
  const branches = (await listBranches({ cwd: checkout, env })).names.map((base): Choice => [base, { base }]);
  return choose('Base', [['Current branch', { base: undefined }], ...branches]);
}
