import { randomUUID } from 'node:crypto';
import { shortHash } from '../../system/places';
import { findPane } from '../../system/tmux';
import type { Seat, SeatHost, SeatSpec } from '../agent';
import { claimSeat } from './hooks';
import { SeatNotes } from './notes';
import { CodexSeat, endSeat } from './seat';
import { connectToServer } from './seat-server';
import { startSettledServer } from './settled-server';
import { trustOf } from './survey';
import { startTerminal } from './terminal';
import { instruct, loadedConversations, openThread } from './threads';

export async function launch(spec: SeatSpec, host: SeatHost): Promise<Seat> {
  const notes = new SeatNotes(spec.privateDir);
  await endSeat(spec, notes);
  const continues = spec.session && !spec.session.fork && notes.value.threads.includes(spec.session.id);
  notes.update({ launch: randomUUID().slice(0, 8), ready: false, sent: [] });
  if (!continues) notes.update({ threads: [], since: Date.now(), instructions: undefined });
  try {
    await claimSeat(spec);
    const { connection, found } = await startSettledServer(spec, notes);
    const threadId = await openThread(connection, spec);
    const instructions = shortHash(spec.instructions);
    if (spec.session && notes.value.instructions !== instructions)
      await instruct(connection, threadId, spec.instructions);
    notes.update({ instructions, untrusted: trustOf(found, [spec.worktree, spec.repository.root]) !== 'trusted' });
    const seat = new CodexSeat(spec, host, connection, notes);
    await seat.conversation.begin(endingWith(notes.value.threads, threadId), false);
    seat.watch(await startTerminal(spec, found, threadId));
    return seat;
  } catch (error) {
    await endSeat(spec, notes);
    throw error;
  }
}

export async function reattach(spec: SeatSpec, host: SeatHost): Promise<Seat | undefined> {
  const notes = new SeatNotes(spec.privateDir);
  const pane = await findPane(spec.tmuxSocket, spec.id);
  const connection = pane && !pane.dead ? (await connectToServer(spec))?.connection : undefined;
  if (!pane || !connection) {
    await endSeat(spec, notes);
    return undefined;
  }
  const seat = new CodexSeat(spec, host, connection, notes);
  try {
    await claimSeat(spec);
    // The person may have moved on with /new or /resume while no watcher ran.
    const loaded = await loadedConversations(connection);
    const { threads, ready, untrusted } = notes.value;
    const all = [...new Set([...threads, ...loaded.map(({ id }) => id)])];
    const working = loaded.findLast(({ status }) => status.type === 'active');
    if (ready) host.emit({ type: 'ready', untrusted });
    await seat.conversation.begin(working && all.length === threads.length ? endingWith(all, working.id) : all, true);
  } catch (error) {
    seat.detach();
    throw error;
  }
  seat.watch(pane);
  return seat;
}

function endingWith(threads: string[], last: string): string[] {
  return [...threads.filter((id) => id !== last), last];
}
