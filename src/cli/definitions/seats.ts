import type { Command } from 'commander';
import { action } from '../run';

const steps = (): Promise<typeof import('../commands/seat-steps')> => import('../commands/seat-steps');

export function addSeatCommands(program: Command): void {
  program.commandsGroup('Seats (a task with one seat stands for it):');
  program
    .command('send <seat> <text...>')
    .description('send a message; - reads it from standard input')
    .action(action(() => import('../commands/send')));
  program
    .command('attach <seat>')
    .description("open a seat's terminal; Ctrl+\\ leaves it running")
    .action(action(() => import('../commands/attach')));
  program.command('interrupt <seat>').description("stop a seat's current turn").action(action(steps, 'interrupt'));
  program
    .command('hold <seat>')
    .description('keep automatic messages back while you steer')
    .option('--off', 'let them through again')
    .action(action(steps, 'hold'));
  program
    .command('resume [seat]')
    .description('start exited seats again, in their conversations')
    .action(action(steps, 'resume'));
}
