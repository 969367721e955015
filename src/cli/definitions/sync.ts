import type { Command } from 'commander';
import { action } from '../run';

const commands = (): Promise<typeof import('../commands/sync')> => import('../commands/sync');

export function addSyncCommands(program: Command): void {
  const sync = program.command('sync').description('show your edits to an agent before it overwrites them');
  sync
    .command('status [session]', { isDefault: true })
    .description('list the edits that each seat or chat has yet to be shown')
    .action(action(commands, 'status'));
  sync.command('clear [session]').description('drop those edits unseen').action(action(commands, 'clear'));
  sync.command('on').description('turn it on for ordinary chats in this repository').action(action(commands, 'on'));
  sync.command('off').description('turn it off for them').action(action(commands, 'off'));
}
