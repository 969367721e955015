import { mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { type Pane, startPane } from '../../system/tmux';
import type { SeatSpec } from '../agent';
import { requireCli } from '../program';
import { startFolder } from '../start-folder';
import { codexHome } from './chat';
import { socketOf } from './seat-server';
import type { UserSetup } from './user-setup';

/** Shows a thread of the seat's server in tmux. */
export async function startTerminal(spec: SeatSpec, found: UserSetup, threadId: string): Promise<Pane> {
  const { path, env } = requireCli('codex', spec.env);
  return startPane({
    socket: spec.tmuxSocket,
    session: spec.id,
    argv: [path, 'resume', '--remote', `unix://${socketOf(spec)}`, '--no-alt-screen', threadId],
    cwd: startFolder(spec),
    env: { ...env, CODEX_HOME: await terminalHome(spec, found) },
    privateDir: spec.privateDir,
  });
}

/**
 * The terminal UI writes its own bookkeeping into config.toml, so it gets a home of its own with the user's looks and
 * keys. Login, history and every other setting belong to the server, which runs in the user's home.
 */
async function terminalHome({ privateDir, env }: SeatSpec, { tui }: UserSetup): Promise<string> {
  const home = join(privateDir, 'codex-terminal');
  await rm(home, { recursive: true, force: true });
  await mkdir(home);
  await symlink(join(codexHome(env), 'themes'), join(home, 'themes'));
  const config = {
    // /new opens a thread under these, until the watcher gives it the seat's policy.
    sandbox_mode: 'read-only',
    approval_policy: 'never',
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    tui: { ...tui, screen_reader_detection_done: true },
  };
  await writeFile(join(home, 'config.toml'), stringify(config));
  return home;
}
