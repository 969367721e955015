import { type Command, Option } from 'commander';
import { action, collect } from '../run';

const steps = (): Promise<typeof import('../commands/task-steps')> => import('../commands/task-steps');

export function addTaskCommands(program: Command): void {
  program.commandsGroup('Tasks:');
  program
    .command('start [goal]')
    .description('start a task: contract, branch, worktree and a seat')
    .option('--implementer <candidate>', 'CLI:MODEL(EFFORT), such as codex or claude:opus(high)')
    .option('--reviewer <candidate>', 'the same, for the review')
    .option('--check <command>', 'a command that must pass (repeatable; detected if left out)', collect, [])
    .option('--scope <glob>', 'where the work must stay (repeatable)', collect, [])
    .option('--base <ref>', 'start from this instead of the current branch')
    .option('--branch <name>', "name the task's branch")
    .option('--issue <number-or-url>', 'resolve a GitHub issue; its checklist is the acceptance list')
    .option('--from <branch-or-pr>', 'put existing work under the gate: a branch, or a pull request by number or URL')
    .option('--plan', 'write nothing until you have approved a plan')
    .option('--no-plan', 'start at once, although the goal seems to ask for a plan')
    .option('--attach <file>', 'an image or a file for the seat, never committed (repeatable)', collect, [])
    .option('--contract <file>', 'take the goal and terms from a TASK.md')
    .option('--include-changes', 'take your uncommitted changes along')
    .option('--seat <chat>', 'give it to a chat that you opened, by name or id')
    .option('--after <task>', 'start once that task has landed (repeatable)', collect, [])
    .addHelpText(
      'after',
      '\nExample:\n  pair-watch start "Add a --dry-run flag" --implementer codex --scope "src/cli/**"',
    )
    .action(action(() => import('../commands/start')));
  program
    .command('status')
    .description('show tasks, seats and open decisions')
    .option('--watch', 'keep it up to date')
    .option('--all', "every repository's tasks and decisions, and this one's retired tasks")
    .action(action(() => import('../commands/status')));
  program
    .command('wait <task>')
    .description('wait until a task is finished or needs you')
    .option('--timeout <seconds>', 'give up after this long, with exit code 3')
    .action(action(() => import('../commands/wait')));
  program
    .command('decisions')
    .description('list what is waiting for your answer')
    .option('--history', 'list closed decisions instead')
    .action(action(() => import('../commands/decisions')));
  program
    .command('answer <decision> <text...>')
    .description('answer a decision')
    .option('--choice <id>', 'choose this, and send the text with it')
    .addHelpText(
      'after',
      '\nExamples:\n  pair-watch answer d3 merge\n  pair-watch answer d4 "Keep the old column for now"\n  pair-watch answer d5 --choice approve "Leave the docs alone"',
    )
    .action(action(() => import('../commands/answer')));
  program
    .command('verify <task>')
    .description('verify the worktree as it is, your own edits included')
    .action(action(steps, 'verify'));
  program
    .command('cancel <task>')
    .description('cancel a running verification or landing')
    .action(action(steps, 'cancel'));
  program
    .command('override <task> <reason>')
    .description('commit although the gate is shut, on the record')
    .action(action(steps, 'override'));
  program.command('update <task>').description('merge a moved base into the task').action(action(steps, 'update'));
  program
    .command('land <task>')
    .description('land a committed task')
    .addOption(new Option('--merge', 'merge it into its base (the default)').conflicts(['squash', 'pr', 'keep']))
    .addOption(new Option('--squash', 'add it to its base as one commit').conflicts(['pr', 'keep']))
    .addOption(new Option('--pr', 'push it and open or update a pull request').conflicts('keep'))
    .option('--draft', 'with --pr: open it as a draft')
    .addOption(new Option('--onto <branch>', 'land on this branch, which becomes its base').conflicts('keep'))
    .option('--keep', 'leave it on its branch')
    .option('--verified-only', 'leave out work that was done after the verified commit')
    .action(action(steps, 'land'));
  program
    .command('comments <task>')
    .description("send a pull request's review comments to the seat")
    .action(action(steps, 'comments'));
  program
    .command('retire <task>')
    .description('save the work, end the seats and remove the worktree')
    .action(action(steps, 'retire'));
  program.command('restore <task>').description('bring a retired task back').action(action(steps, 'restore'));
  program
    .command('trash [task]')
    .description('list the files that were set aside because git could not hold them')
    .option('--empty', 'delete them for good')
    .action(action(() => import('../commands/trash')));
  program
    .command('log [task]')
    .description("show what happened, and each commit's receipt")
    .action(action(() => import('../commands/log')));
}
