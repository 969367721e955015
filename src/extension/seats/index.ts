import type * as vscode from 'vscode';
import type { Repositories } from '../repositories';
import type { Terminals } from '../terminals';
import { registerAttention } from './attention';
import { registerSeatCommands } from './seat-commands';
import { SeatsTree } from './tree';

export function registerSeats(
  context: vscode.ExtensionContext,
  repositories: Repositories,
  terminals: Terminals,
): void {
  const tree = new SeatsTree(repositories);
  context.subscriptions.push(tree);
  registerAttention(context, repositories, tree.view);
  registerSeatCommands(context, repositories, terminals);
}
