import { join } from 'node:path';
import { quote } from 'shell-quote';
import * as vscode from 'vscode';
import type { Proposal } from '../../agents/plugin';
import { type Cli, cliTitles, skillCalls } from '../../core/candidate';
import { withoutMarkers } from '../../system/environment';
import { pickRepository, registerCommand, showError, showProgress } from '../commands';
import type { WatchedRepository } from '../connection';
import type { Repositories } from '../repositories';

const plugin = (): Promise<typeof import('../../agents/plugin')> => import('../../agents/plugin');

export function registerSkills(context: vscode.ExtensionContext, repositories: Repositories): void {
  const { programs } = repositories;
  const env = withoutMarkers(process.env);
  registerCommand(context, 'pairWatch.installSkills', async () =>
    carryOut(
      (await plugin()).proposeInstall(programs, env),
      'Install',
      `The skills are installed. In a new chat, type ${skillCalls}.`,
    ),
  );
  registerCommand(context, 'pairWatch.uninstallSkills', async () =>
    carryOut(
      (await plugin()).proposeUninstall(env),
      'Uninstall',
      'The skills are uninstalled. Restart the chats that are open.',
    ),
  );
  registerCommand(context, 'pairWatch.startLeadChat', () => startLeadChat(repositories));
  setImmediate(async () => (await plugin()).updatePlugin(programs, env).catch(showError));
}

async function carryOut({ changes, notes, apply }: Proposal, verb: string, done: string): Promise<void> {
  if (changes.length === 0) return void vscode.window.showInformationMessage('The skills are not installed.');
  const detail = [...changes, ...notes].join('\n\n');
  if (!(await vscode.window.showInformationMessage(`${verb} the Pair Watch skills?`, { modal: true, detail }, verb)))
    return;
  await showProgress(`${verb}ing the skills`, apply());
  void vscode.window.showInformationMessage(done);
}

async function startLeadChat(repositories: Repositories): Promise<void> {
  const repository = await pickRepository(repositories);
  const cli = repository && (await pickCli(repository));
  if (!cli) return;
  const goal = await vscode.window.showInputBox({
    title: 'Start Lead Chat',
    placeHolder: 'What should the seats do?',
    prompt: 'The chat splits the goal and leads the seats. Leave it empty to take over the tasks under way.',
    ignoreFocusOut: true,
  });
  if (goal === undefined) return;
  // A shell, which the editor reconnects to after a reload. Were the chat the terminal's own program, a restart of
  // the editor would run it again, goal and all.
  const terminal = vscode.window.createTerminal({
    name: 'Lead',
    iconPath: new vscode.ThemeIcon('organization'),
    cwd: repository.checkout,
    // Encoded, since the editor would expand a variable in the goal.
    env: { LEAD_GOAL: encodeURIComponent(goal) },
    location: vscode.TerminalLocation.Editor,
  });
  const { userPlaces } = await import('../../system/places');
  const program = quote([join(userPlaces(repository.env).bin, 'pair-watch')]);
  terminal.sendText(` ${program} lead --cli ${cli} --encoded -- "$LEAD_GOAL"`);
  terminal.show();
}

async function pickCli({ env }: WatchedRepository): Promise<Cli | undefined> {
  const present = (await import('../../agents/present')).presentClis(env);
  if (present.length === 1) return present[0];
  const items = present.map((cli) => ({ label: cliTitles[cli], cli }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which CLI should lead?' }))?.cli;
}
