import * as vscode from 'vscode';
import { type Cli, clis, cliTitles, descriptors, formatCandidate } from '../../core/candidate';
import type { Input } from '../../protocol/operations';
import { plainText } from '../commands';
import type { WatchedRepository } from '../connection';
import { nameOf } from '../names';
import { changesOption, type Option, option } from './goal-box';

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
  /** The task that must land first. */
  after?: string;
}

const DEFAULT = 'from settings';

export function startInput({ goal, cli, model, effort, base, scope, includeChanges, after }: Draft): Input<'start'> {
  // A comma inside braces belongs to its glob.
  const globs = scope?.split(/,(?![^{]*})/).flatMap((glob) => glob.trim() || []);
  const implementer = cli && formatCandidate({ cli, model, effort });
  return {
    goal,
    implementer,
    base,
    scope: globs?.length ? globs : undefined,
    includeChanges,
    after: after ? [after] : undefined,
  };
}

/** The rows under the goal. A model and an effort belong to a CLI, so they appear once one is chosen. */
export function startOptions(draft: Draft, repositories: WatchedRepository[]): Option<Draft>[] {
  const { cli, repository } = draft;
  const underWay = repository.overview.tasks.filter(({ phase }) => phase !== 'retired' && phase !== 'landed');
  const awaited = underWay.find(({ id }) => id === draft.after);
  const options: (Option<Draft> | false | undefined)[] = [
    repositories.length > 1 &&
      option('$(repo) Repository', repository.name, () =>
        choose(
          'Repository',
          repositories.map((other) => [other.name, { repository: other, base: undefined, after: undefined }]),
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
          [undefined, ...descriptors[cli].efforts].map((effort) => [effort ?? 'default', { effort }]),
        ),
      ),
    option('$(git-branch) Base', draft.base ?? 'current branch', () => chooseBase(repository)),
    option('$(filter) Scope', draft.scope ?? 'whole repository', () =>
      enter('scope', draft, 'Folders or globs, with commas between: src/auth, test/**'),
    ),
    changesOption(draft),
    underWay.length > 0 &&
      option('$(watch) After', awaited ? `“${nameOf(awaited, 60)}” has landed` : 'no other task', () =>
        choose('After', [
          ['No other task', { after: undefined }],
          ...underWay.map((task): Choice => [nameOf(task), { after: task.id }]),
        ]),
      ),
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
