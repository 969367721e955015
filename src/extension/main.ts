import type * as vscode from 'vscode';
import { Repositories } from './repositories';

export function activate(context: vscode.ExtensionContext): void {
  const repositories = new Repositories(context.asAbsolutePath('dist/programs'));
  context.subscriptions.push(repositories);
}
