import { Argument, type Command, Option } from 'commander';
import { clis } from '../../core/candidate';
import { action } from '../run';

const plugin = (): Promise<typeof import('../commands/install')> => import('../commands/install');

export function addChatCommands(program: Command): void {
  program.commandsGroup('Chats:');
  program
    .command('lead [goal]')
    .description('open a chat that splits a goal and leads its seats; needs nothing installed')
    .addOption(new Option('--cli <name>', 'which CLI leads (default: the first that is installed)').choices(clis))
    .addOption(new Option('--encoded', 'the goal is percent-encoded').hideHelp())
    .action(action(() => import('../commands/lead')));
  program
    .command('install')
    .description('add the skills to each installed CLI, after saying what will change')
    .addOption(new Option('--cli <name>', 'only this CLI').choices(clis))
    .action(action(plugin, 'install'));
  program.command('uninstall').description('undo install').action(action(plugin, 'uninstall'));
  program
    .command('mcp', { hidden: true })
    .description("serve the chat tools over standard input and output; the plugin's manifest runs this")
    .addArgument(new Argument('<cli>').choices(clis))
    .action(action(() => import('../commands/mcp')));
}
