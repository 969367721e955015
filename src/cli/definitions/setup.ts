import type { Command } from 'commander';
import { clis } from '../../core/candidate';
import { action } from '../run';

export function addSetupCommands(program: Command): void {
  program.commandsGroup('Getting started:');
  program
    .command('doctor')
    .description('check this machine, and say how to fix what is missing')
    .option('--free', "first remove this repository's spare packages and idle check checkouts")
    .action(action(() => import('../commands/doctor')));
  program
    .command('demo')
    .description('watch a false report get caught; needs no account or network')
    .option('--cli <name>', `${clis.join(' or ')} (default: the first that is installed)`)
    .action(action(() => import('../commands/demo')));
}
