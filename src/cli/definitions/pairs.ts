import { type Command, Option } from 'commander';
import { action } from '../run';

const duet = (): Promise<typeof import('../commands/duet')> => import('../commands/duet');
const choice = (flags: string, description: string, choices: string[]): Option =>
  new Option(flags, description).choices(choices);

export function addPairCommands(program: Command): void {
  program.commandsGroup('Claude Code and Codex together:');
  program
    .command('loop [goal]')
    .description('let the two take turns on a goal, and show progress until they stop')
    .addOption(choice('--first-agent <cli>', 'who starts (default: claude)', ['claude', 'codex']))
    .addOption(
      new Option('--claude-first', 'Claude Code starts').implies({ firstAgent: 'claude' }).conflicts('codexFirst'),
    )
    .addOption(new Option('--codex-first', 'Codex starts').implies({ firstAgent: 'codex' }))
    .option('--max-iterations <n>', 'an iteration is one turn of each (default: 5)')
    .option('--turn-timeout <seconds>', 'end a turn after this long (default: 1800)')
    .option('--until-tests-pass', "stop once the watcher's own run of the checks passes")
    .option('--until-checklist-complete', 'stop once you tick every item, or a review agrees that all are met')
    .option('--until-clean-git', 'stop once a whole iteration changes nothing')
    .option('--validation-command <command>', 'the check to run after each turn')
    .addOption(
      choice('--validation-preset <name>', 'a ready-made check (default: auto)', [
        'auto',
        'pytest',
        'unittest',
        'custom',
      ]),
    )
    .addOption(choice('--profile <name>', 'sets both efforts', ['fast', 'balanced', 'deep']))
    .option('--claude-model <model>', "Claude Code's model")
    .option('--codex-model <model>', "Codex's model")
    .option('--claude-effort <effort>', "Claude Code's effort")
    .option('--codex-effort <effort>', "Codex's effort")
    .option('--reviewer <candidate>', 'CLI:MODEL(EFFORT) for the review')
    .addOption(
      choice('--role-preset <name>', 'what the first and second agent concentrate on', [
        'balanced',
        'docs-refactor',
        'reviewer-builder',
      ]),
    )
    .option('--checkpoint-commits', 'keep each iteration under refs/pair-watch/')
    .option('--checkpoint-tags', 'tag each iteration')
    .option('--mcp', 'let an agent delegate to the other within its turn')
    .option('--workspace <dir>', 'work in this repository; a new or empty folder is made one')
    .option('--session-name <name>', 'names the run, and its folder under --log-dir')
    .option('--log-dir <dir>', 'where logs and state files go (default: beside TASK.md)')
    .option('--resume', 'continue the newest loop, or the one named by the argument or --session-name')
    .option('--healthcheck-only', 'only check that both CLIs can run')
    .addHelpText(
      'after',
      '\nExample:\n  pair-watch loop "Make the parser stream its input" --until-tests-pass --until-clean-git',
    )
    .action(action(() => import('../commands/loop')));

  const command = program
    .command('duet')
    .description('open both CLIs side by side, with a console to direct them')
    .option('--goal <text>', 'what the session is for')
    .action(action(duet, 'start'));
  command.command('resume [id]').description('reopen a duet (default: the newest)').action(action(duet, 'resume'));
  command
    .command('fork [id]')
    .description("start a new duet from a copy of another's files and conversations")
    .action(action(duet, 'fork'));
  command.command('list').description('list the duets').action(action(duet, 'list'));
  command
    .command('destroy <id>')
    .description('retire a duet; duet resume ID brings it back')
    .action(action(duet, 'destroy'));
  command
    .command('console [id]')
    .description('run only the console; it also reads commands from a pipe')
    .action(action(duet, 'openConsole'));
  command.allowExcessArguments().hook('preAction', (self, running) => {
    // Commander takes a misspelt subcommand for an argument when the parent has an action of its own.
    if (running === self && self.args.length > 0) (self as Command & { unknownCommand(): void }).unknownCommand();
  });
}
