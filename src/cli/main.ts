#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, CommanderError } from 'commander';
import { anyCli } from '../core/candidate';
import { PairWatchError } from '../core/errors';
import { behaveAsPlainNode } from '../system/plain-node';
import { addAuditCommands } from './definitions/audit';
import { addChatCommands } from './definitions/chat';
import { addDriftCommands } from './definitions/drift';
import { addPairCommands } from './definitions/pairs';
import { addSeatCommands } from './definitions/seats';
import { addSetupCommands } from './definitions/setup';
import { addSyncCommands } from './definitions/sync';
import { addTaskCommands } from './definitions/tasks';
import { programsFolder, reportError } from './run';

behaveAsPlainNode();
const { version } = JSON.parse(readFileSync(join(programsFolder, 'build.json'), 'utf8'));
const program = new Command('pair-watch')
  .description(`Run ${anyCli} as supervised seats, and commit only the work that was checked.`)
  .version(version)
  .option('-C <dir>', 'run as if started in this folder')
  .option('--json', 'print one JSON value')
  .option('-y, --yes', 'do not ask for confirmation')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .exitOverride()
  .addHelpText(
    'after',
    `
Examples:
  pair-watch demo
  pair-watch start "Fix the login redirect"
  pair-watch status --watch
  pair-watch audit --base main --report report.md --check "npm test"

Exit codes: 0 success or pass, 1 fail, 2 bad input or a missing prerequisite, 3 incomplete or timed out.`,
  );
for (const add of [
  addTaskCommands,
  addSeatCommands,
  addPairCommands,
  addAuditCommands,
  addDriftCommands,
  addSyncCommands,
  addSetupCommands,
  addChatCommands,
])
  add(program);

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit());
try {
  // Left to guess, commander takes the editor's Electron for a packaged app, and this script's path for the command.
  await program.parseAsync(process.argv, { from: 'node' });
} catch (error) {
  const json = process.argv.includes('--json');
  if (!(error instanceof CommanderError)) reportError(error, json);
  else if (error.code === 'commander.help') process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error.exitCode !== 0) {
    const cause = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase()).replace('\n', ' ');
    reportError(new PairWatchError('input', cause, 'Run it with --help to see what it takes.'), json);
  }
}
