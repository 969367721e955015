import type * as vscode from 'vscode';
import { putCliOnPath } from './cli-on-path';
import { registerCommand, showError } from './commands';
import { registerDecisions } from './decisions';
import { Demo } from './demo';
import { checkSetup } from './doctor';
import { registerPairs } from './pairs';
import { Repositories } from './repositories';
import { registerReview } from './review';
import { registerSeats } from './seats';
import { registerSeatCommands } from './seats/seat-commands';
import { registerSkills } from './skills';
import { keepTasksOutOfSourceControl } from './source-control';
import { registerSync } from './sync';
import { registerTaskCommands } from './tasks';
import { registerStart } from './tasks/start';
import { Terminals } from './terminals';

let endDemo: (() => Promise<void>) | undefined;

/** Only registers. Git, the watcher and the libraries that reach them are loaded afterwards. */
export function activate(context: vscode.ExtensionContext): void {
  const repositories = new Repositories(context.asAbsolutePath('dist/programs'));
  context.subscriptions.push(repositories);
  const terminals = new Terminals(context, repositories);
  const { pages, comments } = registerReview(context, repositories);
  registerSeats(context, repositories);
  registerSeatCommands(context, repositories, terminals, comments);
  registerStart(context, repositories, terminals);
  registerTaskCommands(context, repositories, terminals, comments);
  registerDecisions(context, repositories, comments);
  registerSync(context, repositories);
  registerPairs(context, repositories, terminals);
  registerSkills(context, repositories);
  registerCommand(context, 'pairWatch.doctor', () => checkSetup(repositories));
  const demo = new Demo(repositories, terminals, pages);
  endDemo = () => demo.end();
  registerCommand(context, 'pairWatch.runDemo', () => demo.run());
  registerCommand(context, 'pairWatch.endDemo', endDemo);
  repositories.ready.then(() => keepTasksOutOfSourceControl(context, repositories)).catch(showError);
  setImmediate(() => putCliOnPath(context, repositories.programs).catch(showError));
}

/** Seats go on without the window. Only the demo, whose model lives in this process, ends with it. */
export function deactivate(): Promise<void> | undefined {
  return endDemo?.();
}
