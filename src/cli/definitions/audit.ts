import type { Command } from 'commander';
import { anyCli } from '../../core/candidate';
import { action, collect } from '../run';

export function addAuditCommands(program: Command): void {
  program.commandsGroup('Evidence:');
  program
    .command('audit [task]')
    .description("hold a report against the diff, the checks and the transcript: a task's, or any branch's")
    .option('--base <rev>', 'audit what changed since this, with no watcher')
    .option('--head <rev>', 'up to this (default: the working state)')
    .option('--report <file>', "prose, or the report tool's JSON; - reads standard input")
    .option('--transcript <file>', "the agent's session file")
    .option('--check <command>', 'a command to rerun (repeatable)', collect, [])
    .option('--scope <glob>', 'where the work had to stay (repeatable)', collect, [])
    .option('--unconfined', 'run the checks with no sandbox')
    .option('--hunk-seconds <seconds>', 'time for trying which changes the tests hold (default: 120)')
    .option('--review', 'also ask a model for the independent review')
    .option('--reviewer <candidate>', 'review with this CLI:MODEL(EFFORT) (repeatable; tried in order)', collect, [])
    .option('--round <number>', 'an earlier round of the task')
    .option('--markdown', 'print Markdown for a pull request')
    .addHelpText(
      'after',
      '\nExample:\n  git log -1 --format=%B | pair-watch audit --base HEAD~1 --head HEAD --report - --check "npm test"',
    )
    .action(action(() => import('../commands/audit')));
  program
    .command('transcript <file>')
    .description(`summarise a ${anyCli} session file`)
    .action(action(() => import('../commands/transcript')));
}
