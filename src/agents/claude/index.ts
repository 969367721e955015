import { existsSync } from 'node:fs';
import { endSession, findPane } from '../../system/tmux';
import type { Adapter } from '../adapter';
import type { Seat, SeatHost, SeatSpec } from '../agent';
import { chats } from './chat';
import { readLaunch, seatFiles } from './files';
import { runHeadless } from './headless';
import { installer } from './installer';
import { startClaude } from './launch';
import { probe } from './probe';
import { ClaudeSeat } from './seat';
import { transcripts } from './transcript';

export const claudeAgent: Adapter = { probe, launch, reattach, runHeadless, chats, installer, transcripts };

async function launch(spec: SeatSpec, host: SeatHost): Promise<Seat> {
  const seat = new ClaudeSeat(spec, host, await startClaude(spec));
  seat.goLive();
  return seat;
}

async function reattach(spec: SeatSpec, host: SeatHost): Promise<Seat | undefined> {
  const files = seatFiles(spec.privateDir);
  const pane = await findPane(spec.tmuxSocket, spec.id);
  if (!pane || !existsSync(files.launch)) {
    await endSession(spec.tmuxSocket, spec.id);
    return undefined;
  }
  const seat = new ClaudeSeat(spec, host, pane);
  await seat.replay();
  if (pane.dead) {
    await seat.stop();
    return undefined;
  }
  // It may have looked for our tools while no watcher was there. Nothing was delivered yet, so starting again loses nothing.
  if (seat.mayLackTools) {
    seat.detach();
    const { session, firstPrompt } = readLaunch(files);
    return launch({ ...spec, session, firstPrompt }, host);
  }
  seat.goLive();
  return seat;
}
