import { type Command, Option } from 'commander';
import { action, collect } from '../run';

const goals = (): Promise<typeof import('../commands/goal')> => import('../commands/goal');
const checks = (): Promise<typeof import('../commands/drift')> => import('../commands/drift');
const gather = (value: string, earlier: string[] = []): string[] => collect(value, earlier);
const TASK = "a task's goal (default: this worktree's task, or else .claude/GOAL.md)";

export function addDriftCommands(program: Command): void {
  program.commandsGroup('Keeping an agent on track:');
  const goal = program.command('goal').description('set or show the goal that an agent is held to');
  goal
    .command('set [statement...]')
    .description('set or amend the goal; what you leave out stays as it was')
    .addOption(new Option('--mode <mode>', 'brainstorm writes no files').choices(['implement', 'brainstorm']))
    .option('--scope <list>', 'paths, globs or topics, with commas between; "" for none', gather)
    .option('--non-goals <list>', 'what to leave alone, in the same way', gather)
    .option('--task <task>', TASK)
    .option('--reason <text>', 'why, for the history')
    .option('--quote <text>', 'from a chat: the words in which the person asked for it')
    .action(action(goals, 'set'));
  goal
    .command('show', { isDefault: true })
    .description('show the goal and its history')
    .option('--task <task>', TASK)
    .action(action(goals, 'show'));

  const drift = program
    .command('drift')
    .description('check once whether an agent has left its goal or is repeating a failure')
    .argument('[session]', "a seat, a task or a chat's id (default: the chat that runs this)")
    .option('--transcript <file>', 'a session file, held to .claude/GOAL.md')
    .action(action(checks, 'check'));
  drift
    .command('on')
    .description('check ordinary chats in this repository after each turn')
    .action(action(checks, 'on'));
  drift.command('off').description('stop that').action(action(checks, 'off'));
}
