import { randomUUID } from 'node:crypto';
import { shortHash } from '../../system/places';
import { findPane } from '../../system/tmux';
import type { Seat, SeatHost, SeatSpec } from '../agent';
import { refusal } from '../program';
import { startFolder } from '../start-folder';
import { claimSeat, hookDefinitions } from './hooks';
import { SeatNotes } from './notes';
import { probe } from './probe';
import { CodexSeat, endSeat } from './seat';
import { connectToServer, startServer } from './seat-server';
import { startTerminal } from './terminal';
import { instruct, loadedConversations, openThread } from './threads';
import { hooksAreOff, problemOf, setupWithHooks, trustOf, type UserSetup } from './user-setup';
import { seatSettings } from './wiring';

export async function launch(spec: SeatSpec, host: SeatHost): Promise<Seat> {
  const notes = new SeatNotes(spec.privateDir);
  await endSeat(spec, notes);
  const continues = spec.session && !spec.session.fork && notes.value.threads.includes(spec.session.id);
  notes.update({ launch: randomUUID().slice(0, 8), ready: false, sent: [] });
  if (!continues) notes.update({ threads: [], since: Date.now(), instructions: undefined });
  try {
    await claimSeat(spec);
    const found = await usableSetup(spec);
    const connection = await startServer(spec, await seatSettings(spec, found), notes);
    const threadId = await openThread(connection, spec);
    const instructions = shortHash(spec.instructions);
    if (spec.session && notes.value.instructions !== instructions)
      await instruct(connection, threadId, spec.instructions);
    notes.update({
      instructions,
      untrusted: trustOf(found, [spec.worktree, spec.repository.root]) !== 'trusted',
      unhooked: hooksAreOff(found) || undefined,
    });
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
  const connection = pane && !pane.dead ? await connectToServer(spec) : undefined;
  if (!pane || !connection) {
    await endSeat(spec, notes);
    return undefined;
  }
  const seat = new CodexSeat(spec, host, connection, notes);
  try {
    await claimSeat(spec);
    // The person may have moved on with /new or /resume while no watcher ran.
    const loaded = await loadedConversations(connection);
    const { threads, ready, untrusted, unhooked } = notes.value;
    const all = [...new Set([...threads, ...loaded.map(({ id }) => id)])];
    const working = loaded.findLast(({ status }) => status.type === 'active');
    if (ready) host.emit({ type: 'ready', untrusted, unhooked });
    await seat.conversation.begin(working && all.length === threads.length ? endingWith(all, working.id) : all, true);
  } catch (error) {
    seat.detach();
    throw error;
  }
  seat.watch(pane);
  return seat;
}

/** The seat's flags build on the user's settings and on Codex's hash of our hooks, which only a running server can tell. */
async function usableSetup(spec: SeatSpec): Promise<UserSetup> {
  const { problem: known } = await probe(spec.env, spec.repository);
  if (known) throw refusal(known);
  const found = await setupWithHooks(hookDefinitions(spec), startFolder(spec), spec.env);
  const problem = problemOf(found);
  if (problem) throw refusal(problem);
  return found;
}

function endingWith(threads: string[], last: string): string[] {
  return [...threads.filter((id) => id !== last), last];
}
