import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { PairWatchError } from '../../../core/errors';
import { listBranches, readLog } from '../../../system/git-reads';
import { detectProject } from '../../../verify/detect';
import { pickRepository, plainText } from '../../commands';
import type { WatchedRepository } from '../../connection';
import type { Repositories } from '../../repositories';

export interface BranchRequest {
  repository: WatchedRepository;
  base: string;
  /** Absent: the working state. */
  head?: string;
  report: string;
  checks: string[];
  review?: boolean;
}

type Runs = Pick<BranchRequest, 'checks' | 'review'>;

type Choice<Value> = vscode.QuickPickItem & { value: Value };

const USUAL_BASE = /^(origin\/)?(main|master|trunk|develop)$/;

/** Undefined when the person backs out. */
export async function askForBranch(repositories: Repositories): Promise<BranchRequest | undefined> {
  const repository = await pickRepository(repositories);
  if (!repository) return undefined;
  const { names: branches, current } = await listBranches({ cwd: repository.checkout, env: repository.env });
  if (branches.length === 0)
    throw new PairWatchError('input', 'This repository has no commits.', 'Make a first commit.');
  const choices = (names: string[]): Choice<string>[] => names.map((value) => ({ label: plainText(value), value }));

  const description = `${plainText(current ?? 'HEAD')}, with uncommitted changes`;
  const head = await choose<string | undefined>('Which work?', [
    { label: 'Working state', description, value: undefined },
    ...choices(branches),
  ]);
  if (!head) return undefined;
  const bases = branches.filter((name) => name !== head.value);
  if (bases.length === 0)
    throw new PairWatchError(
      'input',
      `There is no other branch to compare ${head.value} with.`,
      'Audit the working state.',
    );
  bases.sort((a, b) => Number(USUAL_BASE.test(b)) - Number(USUAL_BASE.test(a)));
  const base = await choose('Which branch did it start from?', choices(bases));
  if (!base) return undefined;
  const report = await askForReport(repository, base.value, head.value ?? 'HEAD');
  if (report === undefined) return undefined;
  const runs = await askForChecks(repository, base.value);
  return runs && { repository, base: base.value, head: head.value, report, ...runs };
}

function choose<Value>(placeHolder: string, choices: Choice<Value>[]): Thenable<Choice<Value> | undefined> {
  return vscode.window.showQuickPick(choices, { title: 'Audit Branch', placeHolder, ignoreFocusOut: true });
}

async function askForReport(
  { checkout, env }: WatchedRepository,
  base: string,
  head: string,
): Promise<string | undefined> {
  const fromCommits = async (): Promise<string> => {
    const log = await readLog({ cwd: checkout, env }, ['--no-merges', `${base}..${head}`]);
    if (log.length === 0) {
      throw new PairWatchError(
        'input',
        `There are no commits since ${base}.`,
        'Take the report from a file or the clipboard.',
      );
    }
    return log
      .toReversed()
      .map(({ message }) => message)
      .join('\n\n');
  };
  const fromFile = async (): Promise<string | undefined> => {
    const [file] =
      (await vscode.window.showOpenDialog({ title: 'Report', defaultUri: vscode.Uri.file(checkout) })) ?? [];
    return file && readFile(file.fsPath, 'utf8');
  };
  const source = await choose<() => Thenable<string | undefined>>('Where is the report?', [
    { label: 'Commit messages', value: fromCommits },
    { label: 'Clipboard', value: () => vscode.env.clipboard.readText() },
    { label: 'File…', description: 'prose, or the report tool’s JSON', value: fromFile },
  ]);
  return source?.value();
}

async function askForChecks({ checkout, env }: WatchedRepository, base: string): Promise<Runs | undefined> {
  // From the base, so that the audited work does not choose its own checks.
  const detected = (await detectProject({ cwd: checkout, env }, base)).checks.map(({ command }) => command);
  const choice = await choose<Runs | undefined>('Run checks too? They run in a sandbox, on a clean checkout.', [
    ...(detected.length > 0 ? [{ label: plainText(`Run ${detected.join(', ')}`), value: { checks: detected } }] : []),
    { label: 'Run no checks', value: { checks: [] } },
    {
      label: 'Ask a model for a review',
      description: detected.length > 0 ? 'after the checks' : undefined,
      value: { checks: detected, review: true },
    },
    { label: 'Type a command…', value: undefined },
  ]);
  if (!choice || choice.value) return choice?.value;
  const command = await vscode.window.showInputBox({
    title: 'Audit Branch',
    prompt: 'A command that must pass',
    ignoreFocusOut: true,
  });
  return command === undefined ? undefined : { checks: [command].filter((text) => text.trim()) };
}
