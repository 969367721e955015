import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, realpath, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { agents } from '../../../agents';
import type { Seat as SeatHandle, SeatHost, SeatSpec } from '../../../agents/agent';
import { parseCandidate } from '../../../core/candidate';
import type { Event } from '../../../core/events';
import { isHeldReadOnly } from '../../../core/progress';
import type { Seat, Task } from '../../../core/state';
import { readIfPresent } from '../../../system/configuration';
import { forTask, logError } from '../../../system/log';
import { shortHash } from '../../../system/places';
import { endProcessesWith } from '../../../system/processes';
import { captureScreen, findPane } from '../../../system/tmux';
import { seatCommandContext } from '../../../verify/confinement';
import { runSettings } from '../../../verify/run-settings';
import { publishPorts } from '../../../verify/shared-ports';
import { JournalUnwritable } from '../../kernel/journal';
import { joinChat } from '../../kernel/sessions/chat-seat';
import { secretsOf, withoutSecrets } from '../../kernel/sessions/secrets';
import { endTerminal, tmuxSocketOf } from '../../kernel/sessions/terminal';
import type { Watcher } from '../../kernel/workflow';
import { firstPromptOf } from '../../tasks/brief';
import { tempFolder } from '../../tasks/seats';
import { unrecordedTokens } from '../../tasks/usage';
import { takeSeatEvent } from './events';
import instructions from './instructions.md';

/** Marks the commands of one launch of a seat, so that what they leave running can be told from any stranger. */
const LAUNCH_VARIABLE = 'PAIR_WATCH_LAUNCH';

/** Launches the seat, or joins it after a restart, and holds on to it until `signal` fires. */
export async function holdSeat(watcher: Watcher, task: Task, seat: Seat, signal: AbortSignal): Promise<Event[]> {
  const launch = launchId(watcher, seat);
  const events = await followSeat(watcher, task, seat, signal);
  await endCommands(launch);
  return events;
}

async function followSeat(watcher: Watcher, task: Task, seat: Seat, signal: AbortSignal): Promise<Event[]> {
  const { connections, store } = watcher;
  const of = { task: task.id, seat: seat.id };
  const launching = seat.process === 'wanted';
  const screen = launching || seat.chat ? '' : await screenIfEnded(watcher, seat);
  const { handle, confined } = await takeHold(watcher, task, seat, hostFor(watcher, seat, signal));
  const launchAgain: Event[] = [
    { type: 'seat.stopped', ...of },
    { type: 'seat.resumed', ...of },
  ];
  // A launch that the last watcher's death cut short is simply made again.
  if (!handle && !launching && !seat.ready && !seat.chat && task.life === 'open') return launchAgain;
  if (!handle) return [{ type: 'seat.exited', ...of, reason: 'It ended while no watcher was running.', screen }];
  if (!seat.chat && knowsAnotherPort(watcher, seat)) {
    await handle.stop();
    return launchAgain;
  }
  if (!signal.aborted) {
    connections.live(seat).handle = handle;
    if (confined) publishPorts(tempFolder(watcher, seat), signal);
    if (launching) store.record({ type: 'seat.launched', ...of, confined });
    else store.announce();
  }
  if (!signal.aborted) await once(signal, 'abort');
  if (connections.live(seat).handle === handle) connections.forget(seat);
  handle.detach();
  return [];
}

/** Joining a seat that has ended removes its pane, and with it the last output. */
async function screenIfEnded(watcher: Watcher, seat: Seat): Promise<string> {
  const tmuxSocket = tmuxSocketOf(watcher.places, seat);
  const pane = await findPane(tmuxSocket, seat.id);
  return pane?.dead ? withoutSecrets(await captureScreen(tmuxSocket, pane, 20), secretsOf(watcher, seat)) : '';
}

async function takeHold(
  watcher: Watcher,
  task: Task,
  seat: Seat,
  host: SeatHost,
): Promise<{ handle?: SeatHandle; confined: boolean }> {
  if (seat.chat) return { handle: await joinChat(watcher, task, seat, seat.chat, host), confined: false };
  const launching = seat.process === 'wanted';
  const spec = await specFor(watcher, task, seat, launching);
  const agent = agents[spec.candidate.cli];
  if (launching) {
    await endTerminal(watcher.places, seat);
    await writeFile(portFile(watcher, seat), String(spec.endpoint.port));
  }
  const handle = launching ? await agent.launch(spec, host) : await agent.reattach(spec, host);
  return { handle, confined: spec.confinement.mode === 'sandbox' };
}

function privateFolder({ places }: Watcher, seat: Seat): string {
  return join(places.state, 'seats', seat.id);
}

function portFile(watcher: Watcher, seat: Seat): string {
  return join(privateFolder(watcher, seat), 'port');
}

/** Another program has taken the port that the seat was launched with, so it must start again. */
function knowsAnotherPort(watcher: Watcher, seat: Seat): boolean {
  const known = readIfPresent(portFile(watcher, seat));
  return Boolean(known) && Number(known) !== watcher.connections.port;
}

/** Ends the seat's processes, wherever in its launch it is. */
export async function stopSeat(watcher: Watcher, task: Task, seat: Seat, signal: AbortSignal): Promise<Event[]> {
  const launch = launchId(watcher, seat);
  await (await watcher.connections.handle(seat, signal)).stop();
  await endCommands(launch);
  const used = unrecordedTokens(watcher, seat);
  watcher.connections.forget(seat);
  return [...used, { type: 'seat.stopped', task: task.id, seat: seat.id }];
}

function launchId({ places }: Watcher, { id, generation }: Seat): string {
  return `${shortHash(places.state)}-${id}-${generation}`;
}

function endCommands(launch: string): Promise<void> {
  return endProcessesWith(`${LAUNCH_VARIABLE}=${launch}`);
}

async function specFor(watcher: Watcher, task: Task, seat: Seat, launching: boolean): Promise<SeatSpec> {
  const repo = watcher.repo(task);
  const { repository, places, env } = repo;
  const privateDir = privateFolder(watcher, seat);
  const socketDir = join(places.sockets, seat.id);
  const tempDir = tempFolder(watcher, seat);
  await Promise.all([privateDir, socketDir].map((folder) => mkdir(folder, { recursive: true, mode: 0o700 })));
  const run = runSettings(launching ? watcher.configuration() : watcher.lastConfiguration);
  const { confinement, commandEnv } = await seatCommandContext(repo, {
    worktree: task.worktree,
    tempDir,
    id: task.id,
    run,
  });
  const candidate = parseCandidate(seat.candidates[0] ?? '');
  const roles = await Promise.all(watcher.workflows.map((workflow) => workflow.instructions?.(watcher, seat)));
  return {
    id: seat.id,
    candidate,
    repository,
    worktree: task.worktree,
    subfolder: await subfolderOf(task),
    privateDir,
    socketDir,
    tempDir,
    tmuxSocket: tmuxSocketOf(places, seat),
    confinement,
    readsOnly: isHeldReadOnly(task),
    attachments: task.attachments,
    env,
    commandEnv: { ...commandEnv, [LAUNCH_VARIABLE]: launchId(watcher, seat) },
    instructions: [instructions, ...roles].filter(Boolean).join('\n\n'),
    endpoint: { port: watcher.connections.port, token: watcher.credentials.seatToken(seat.id) },
    hookProgram: join(places.bin, 'pair-watch-hook'),
    reviveCommand: [join(places.bin, 'pair-watch'), '-C', repository.root, 'status'],
    session: seat.session ? { id: seat.session.session } : seat.forkOf ? { id: seat.forkOf, fork: true } : undefined,
    firstPrompt: seat.session ? undefined : firstPromptOf(task, seat),
  };
}

/** The seat may have removed it, or put a link there, and a CLI lets commands write wherever it starts. */
async function subfolderOf({ worktree, folder }: Task): Promise<string | undefined> {
  const path = folder && join(worktree, folder);
  const isPlain = path && existsSync(path) && (await realpath(path)) === path && (await stat(path)).isDirectory();
  return isPlain ? folder : undefined;
}

function hostFor(watcher: Watcher, seat: Seat, signal: AbortSignal): SeatHost {
  const { sessions } = watcher;
  const secrets = secretsOf(watcher, seat);
  return {
    emit(seen) {
      if (signal.aborted) return;
      // A path must stay as it is, and what the person types is theirs to keep.
      const event = seen.type === 'session' || seen.type === 'human-typed' ? seen : withoutSecrets(seen, secrets);
      try {
        forTask(seat.task, () => {
          takeSeatEvent(watcher, seat, event);
          sessions.emit(sessions.ofSeat(seat), event);
        });
      } catch (error) {
        if (!(error instanceof JournalUnwritable)) throw error;
        // An adapter tells each thing once. The seat runs on, and the next watcher reads this from the CLI's record.
        logError(error);
        process.exit(1);
      }
    },
    beforeTool: (call) => sessions.beforeTool(sessions.ofSeat(seat), call),
    beforePrompt: () => sessions.textFor('beforePrompt', sessions.ofSeat(seat)),
  };
}
