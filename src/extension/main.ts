import type * as vscode from 'vscode';
import { registerAudit } from './audit';
import { putCliOnPath } from './cli-on-path';
import { registerCommand, showError } from './commands';
import { registerDecisions } from './decisions';
import { checkSetup } from './doctor';
import { Repositories } from './repositories';
import { registerSeats } from './seats';
import { registerTaskCommands } from './tasks';
import { registerStart } from './tasks/start';
import { Terminals } from './terminals';

/** Only registers. Git, the watcher and the libraries that reach them are loaded afterwards. */
export function activate(context: vscode.ExtensionContext): void {
  const repositories = new Repositories(context.asAbsolutePath('dist/programs'));
  context.subscriptions.push(repositories);
  const terminals = new Terminals(context, repositories);
  registerSeats(context, repositories, terminals);
  registerStart(context, repositories, terminals);
  registerTaskCommands(context, repositories);
  registerDecisions(context, repositories);
  registerAudit(context, repositories);
  registerCommand(context, 'pairWatch.doctor', () => checkSetup(repositories));
  setImmediate(() => putCliOnPath(context, repositories.programs).catch(showError));
}
