import { basename } from 'node:path';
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
  branch?: string;
  issue?: string;
  from?: string;
  plan?: boolean;
  attach?: string[];
  scope?: string;
  includeChanges?: boolean;
  /** The task that must land first. */
  after?: string;
}

const DEFAULT = 'from settings';

export function startInput({ repository: _, cli, model, effort, scope, after, ...asGiven }: Draft): Input<'start'> {
  // A comma inside braces belongs to its glob.
  const globs = scope?.split(/,(?![^{]*})/).flatMap((glob) => glob.trim() || []);
  const implementer = cli && formatCandidate({ cli, model, effort });
  return {
    ...asGiven,
    implementer,
    scope: globs?.length ? globs : undefined,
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
          repositories.map((other) => [
            other.name,
            { repository: other, base: undefined, from: undefined, after: undefined },
          ]),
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
    option('$(checklist) Plan first', draft.plan ? 'nothing is written until you approve' : 'no', async () => ({
      plan: draft.plan ? undefined : true,
    })),
    option('$(issues) Issue', draft.issue ?? 'none', () =>
      enter('issue', draft, 'The number or URL of a GitHub issue'),
    ),
    option('$(git-pull-request) Existing work', draft.from ?? 'none', () => chooseWork(draft)),
    option('$(file-media) Attachments', draft.attach?.map((file) => basename(file)).join(', ') ?? 'none', () =>
      chooseAttachments(draft),
    ),
    option('$(git-commit) Base', draft.base ?? (draft.from ? 'that of the work' : 'current branch'), () =>
      chooseBase(repository),
    ),
    option('$(git-branch) Branch', draft.branch ?? 'named after the task', () =>
      enter('branch', draft, 'The name of a new branch: fix/login-redirect'),
    ),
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

async function enter(
  field: 'model' | 'scope' | 'issue' | 'from' | 'branch',
  draft: Draft,
  placeHolder: string,
): Promise<Partial<Draft> | undefined> {
  const text = await vscode.window.showInputBox({
    title: `Start Task: ${field === 'from' ? 'pull request' : field}`,
    value: draft[field],
    placeHolder,
  });
  return text === undefined ? undefined : { [field]: text.trim() || undefined };
}

async function branchesOf({ checkout, env }: WatchedRepository): Promise<string[]> {
  const { listBranches } = await import('../../system/git-reads');
  return (await listBranches({ cwd: checkout, env })).names;
}

async function chooseBase(repository: WatchedRepository): Promise<Partial<Draft> | undefined> {
  const branches = (await branchesOf(repository)).map((base): Choice => [base, { base }]);
  return choose('Base', [['Current branch', { base: undefined }], ...branches]);
}

async function chooseWork(draft: Draft): Promise<Partial<Draft> | undefined> {
  const typed = {};
  const branches = (await branchesOf(draft.repository)).map((from): Choice => [from, { from }]);
  const chosen = await choose('Existing work', [
    ['None', { from: undefined }],
    ['A pull request…', typed],
    ...branches,
  ]);
  return chosen === typed ? enter('from', draft, 'The number or URL of a pull request') : chosen;
}

async function chooseAttachments({ attach = [], repository }: Draft): Promise<Partial<Draft> | undefined> {
  const more = {};
  const removals = attach.map((file): Choice => {
    const rest = attach.filter((other) => other !== file);
    return [`Remove ${basename(file)}`, { attach: rest.length > 0 ? rest : undefined }];
  });
  const chosen = attach.length > 0 ? await choose('Attachments', [['Add files…', more], ...removals]) : more;
  if (chosen !== more) return chosen;
  const defaultUri = vscode.Uri.file(repository.checkout);
  const files = await vscode.window.showOpenDialog({
    title: 'Attach',
    openLabel: 'Attach',
    canSelectMany: true,
    defaultUri,
  });
  return files && { attach: [...new Set([...attach, ...files.map(({ fsPath }) => fsPath)])] };
}
