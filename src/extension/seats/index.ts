import type * as vscode from 'vscode';
import type { Repositories } from '../repositories';
import { registerAttention } from './attention';
import { SeatsTree } from './tree';

export function registerSeats(context: vscode.ExtensionContext, repositories: Repositories): void {
  const tree = new SeatsTree(repositories);
  context.subscriptions.push(tree);
  registerAttention(context, repositories, tree.view);
}
