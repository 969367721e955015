import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import which from 'which';
import type { Candidate } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import type { Environment } from '../../system/environment';
import { shortHash } from '../../system/places';
import { endSession, type Pane, startPane } from '../../system/tmux';
import type { SeatSpec } from '../agent';
import { type LaunchRecord, seatFiles, writeJson } from './files';
import { mcpConfig, seatSettings } from './settings';
import { approvesEdits, configFolder, readAllSettings } from './user-settings';

export const INSTALL_COMMAND = 'npm install -g @anthropic-ai/claude-code';

export async function findClaude(env: Environment): Promise<string | undefined> {
  return (env.PATH && (await which('claude', { path: env.PATH, nothrow: true }))) || undefined;
}

export function modelArguments({ model, effort }: Candidate): string[] {
  return [...(model ? ['--model', model] : []), ...(effort ? ['--effort', effort] : [])];
}

/** Writes the seat's files afresh and starts the CLI in its pane. */
export async function startClaude(spec: SeatSpec): Promise<Pane> {
  const program = await findClaude(spec.env);
  if (!program) throw new PairWatchError('prerequisite', 'Claude Code is not on PATH.', `Run ${INSTALL_COMMAND}.`);
  const conversation = await conversationArguments(spec);
  await endSession(spec.tmuxSocket, spec.id);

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
  const guardEdits = (await readAllSettings(spec.env, [spec.repository.root, spec.worktree])).some(approvesEdits);
  const id = randomUUID();
  const argv = [
    program,
    ...['--settings', await asFile('settings.json', JSON.stringify(seatSettings(spec, guardEdits)))],
    ...['--mcp-config', await asFile('mcp.json', JSON.stringify(mcpConfig(spec, id)))],
    ...['--append-system-prompt-file', await asFile('instructions.md', spec.instructions)],
    ...['--permission-mode', 'acceptEdits', '--messaging-socket-path', inbox, '--name', spec.id],
    ...modelArguments(spec.candidate),
    ...conversation,
  ];
  const added = addedEnvironment(spec);
  const changed = Object.keys({ ...added, ...spec.commandEnv });
  const restore = Object.fromEntries(changed.map((name) => [name, spec.env[name] ?? null]));
  writeJson(files.launch, {
    id,
    endpoint: spec.endpoint,
    revive: { argv: spec.reviveCommand, cwd: spec.repository.root, restore },
    session: spec.session,
  } satisfies LaunchRecord);
  const { tmuxSocket: socket, id: session, worktree: cwd, privateDir } = spec;
  return startPane({ socket, session, argv, cwd, env: { ...spec.env, ...added }, privateDir });
}

function addedEnvironment({ env, tempDir }: SeatSpec): Environment {
  const bypassed = env.no_proxy || env.NO_PROXY;
  const direct = bypassed === '*' ? bypassed : [bypassed, '127.0.0.1'].filter(Boolean).join(',');
  return {
    // The sandbox's proxy keeps its sockets in the temp folder, and /tmp is hidden.
    TMPDIR: tempDir,
    CLAUDE_CODE_TMPDIR: tempDir,
    // Inline, so that the editor's terminal scrolls, selects and finds as usual.
    CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN: '1',
    NO_PROXY: direct,
    no_proxy: direct,
  };
}

async function conversationArguments({ session, env }: SeatSpec): Promise<string[]> {
  if (!session) return [];
  const projects = join(configFolder(env), 'projects');
  const folders = await readdir(projects).catch(() => []);
  if (!folders.some((folder) => existsSync(join(projects, folder, `${session.id}.jsonl`)))) {
    throw new PairWatchError(
      'refused',
      `Claude Code has no history of the conversation ${session.id} in ${projects}.`,
      'Start a new seat, or set CLAUDE_CONFIG_DIR to the profile that holds it.',
    );
  }
  return ['--resume', session.id, ...(session.fork ? ['--fork-session'] : [])];
}
