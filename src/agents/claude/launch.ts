import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Candidate } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import { shortHash } from '../../system/places';
import { endSession, type Pane, startPane } from '../../system/tmux';
import type { SeatSpec } from '../agent';
import { requireCli } from '../program';
import { foldersAboveStart, startFolder } from '../start-folder';
import { addedEnvironment, commandPrologue, settingsEnvironment, withoutOverrides } from './environment';
import { type LaunchRecord, seatFiles, writeJson } from './files';
import { mentions, promptArgument } from './first-prompt';
import { mcpConfig, seatSettings } from './settings';
import { configFolder, findTranscript, readAllSettings } from './user-settings';

export function modelArguments({ model, effort }: Candidate): string[] {
  return [...(model ? ['--model', model] : []), ...(effort ? ['--effort', effort] : [])];
}

/** Writes the seat's files afresh and starts the CLI in its pane. */
export async function startClaude(spec: SeatSpec): Promise<Pane> {
  const program = requireCli('claude', withoutOverrides(spec.env, spec.candidate));
  const conversation = await conversationArguments(spec);
  await endSession(spec.tmuxSocket, spec.id);

  const cwd = startFolder(spec);
  const files = seatFiles(spec.privateDir);
  // By default the inbox may lie in the temp folder, where the seat's commands could post to it.
  const inbox = join(spec.socketDir, `inbox-${shortHash(spec.id)}.sock`);
  await Promise.all([rm(files.folder, { recursive: true, force: true }), rm(inbox, { force: true })]);
  for (const folder of [files.replies, files.outbox]) await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(files.bell, '');
  const asFile = async (name: string, text: string): Promise<string> => {
    await writeFile(join(files.folder, name), text, { mode: 0o600 });
    return join(files.folder, name);
  };
  const theirs = await readAllSettings(spec.env, [spec.repository.root, ...foldersAboveStart(spec), cwd]);
  const env = settingsEnvironment(spec, theirs, await asFile('commands.sh', await commandPrologue(spec, theirs)));
  const id = randomUUID();
  const argv = [
    program.path,
    ...['--settings', await asFile('settings.json', JSON.stringify(seatSettings(spec, theirs, env)))],
    ...['--mcp-config', await asFile('mcp.json', JSON.stringify(mcpConfig(spec, id)))],
    ...['--append-system-prompt-file', await asFile('instructions.md', spec.instructions)],
    ...['--permission-mode', 'acceptEdits', '--messaging-socket-path', inbox, '--name', spec.id],
    ...modelArguments(spec.candidate),
    ...conversation,
    ...(spec.firstPrompt ? ['--', promptArgument(spec.firstPrompt, spec) + mentions(spec.attachments)] : []),
  ];
  const added = addedEnvironment(spec);
  const changed = Object.keys({ ...added, ...env });
  const restore = Object.fromEntries(changed.map((name) => [name, spec.env[name] ?? null]));
  writeJson(files.launch, {
    id,
    endpoint: spec.endpoint,
    revive: { argv: spec.reviveCommand, cwd: spec.repository.root, restore },
    session: spec.session,
    firstPrompt: spec.firstPrompt,
  } satisfies LaunchRecord);
  const { tmuxSocket: socket, id: session, privateDir } = spec;
  return startPane({ socket, session, argv, cwd, env: { ...program.env, ...added }, privateDir });
}

async function conversationArguments({ session, env }: SeatSpec): Promise<string[]> {
  if (!session) return [];
  if (!(await findTranscript(env, session.id))) {
    throw new PairWatchError(
      'refused',
      `Claude Code has no history of the conversation ${session.id} in ${configFolder(env)}.`,
      'Start a new seat, or set CLAUDE_CONFIG_DIR to the profile that holds it.',
    );
  }
  // By default it goes on with the system prompt that the conversation began with, and ignores our instructions.
  return ['--system-prompt-snapshot', 'off', '--resume', session.id, ...(session.fork ? ['--fork-session'] : [])];
}
