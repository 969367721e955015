import { Argument, type Command } from 'commander';
import { clis } from '../../core/candidate';
import { action } from '../run';

export function addChatCommands(program: Command): void {
  program
    .command('mcp', { hidden: true })
    .description("serve the chat tools over standard input and output; the plugin's manifest runs this")
    .addArgument(new Argument('<cli>').choices(clis))
    .action(action(() => import('../commands/mcp')));
}
