import { join } from 'node:path';
import * as vscode from 'vscode';
import { PairWatchError } from '../core/errors';
import type { Diagnosis, DiagnosisItem } from '../doctor';
import { withoutMarkers } from '../system/environment';
import { plainText, showProgress } from './commands';
import type { Repositories } from './repositories';

interface Line extends vscode.QuickPickItem {
  act?(): unknown;
}

const ICONS = { ok: '$(pass)', warn: '$(warning)', problem: '$(error)' };
const ORDER = ['problem', 'warn', 'ok'];

/** Shows what doctor found. A line that a command can fix has a button, which runs that command in a terminal. */
export async function checkSetup(repositories: Repositories): Promise<void> {
  const [repository] = await repositories.ofWorkspace().catch(() => []);
  const diagnosis = await showProgress(
    'Checking your setup',
    diagnose(repositories.programs, repository?.checkout ?? '/'),
  );
  const ok = diagnosis.ok && repository !== undefined;
  const run = (command: string) => () => vscode.commands.executeCommand(command);
  const found = diagnosis.items.sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status)).map(lineOf);
  const start: Line[] = ok ? [{ label: '$(play) Start Task', act: run('pairWatch.startTask') }] : [];
  if (!repository)
    start.push({
      label: `${ICONS.problem} No git repository is open`,
      detail: 'Open one',
      act: run('vscode.openFolder'),
    });
  const picker = vscode.window.createQuickPick<Line>();
  picker.title = ok ? 'Pair Watch is ready' : 'Pair Watch cannot start a task yet';
  picker.placeholder = ok ? undefined : 'Choose a line to fix it';
  picker.items = [...start, ...found, { label: '$(refresh) Check again', act: run('pairWatch.doctor') }];
  const choose = (line: Line | undefined): void => {
    if (!line?.act) return;
    picker.hide();
    line.act();
  };
  picker.onDidAccept(() => choose(picker.selectedItems[0]));
  picker.onDidTriggerItemButton(({ item }) => choose(item));
  picker.onDidHide(() => picker.dispose());
  picker.show();
}

function lineOf({ status, message, remedy, command }: DiagnosisItem): Line {
  const [headline = '', ...notes] = message.split('\n');
  const label = `${ICONS[status]} ${plainText(headline)}`;
  const detail = plainText([command ? `Run: ${command}` : remedy, ...notes].join(' '));
  // A line holds little, so choosing it shows the rest.
  const explain = (): unknown => vscode.window.showInformationMessage(plainText(`${message} ${remedy ?? ''}`, 1000));
  if (!command) return { label, detail, act: detail ? explain : undefined };
  const act = (): void => {
    const terminal = vscode.window.createTerminal('Pair Watch setup');
    terminal.show();
    terminal.sendText(command);
  };
  return { label, detail, act, buttons: [{ iconPath: new vscode.ThemeIcon('wrench'), tooltip: `Run ${command}` }] };
}

async function diagnose(programs: string, cwd: string): Promise<Diagnosis> {
  const { execa } = await import('execa');
  const { stdout, stderr } = await execa(process.execPath, [join(programs, 'cli.mjs'), 'doctor', '--json'], {
    cwd,
    env: { ...withoutMarkers(process.env), ELECTRON_RUN_AS_NODE: '1' },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
  const diagnosis = stdout && JSON.parse(stdout);
  if (!diagnosis?.items) throw new PairWatchError('failed', `The setup could not be checked. ${stderr || stdout}`);
  return diagnosis;
}
