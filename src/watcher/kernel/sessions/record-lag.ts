import { setTimeout as sleep } from 'node:timers/promises';
import type { Chat } from '../../../agents/chat';
import type { Watcher } from '../workflow';
import type { ChatPrompt } from './session';

const EXPECTED_MS = 15_000;
const UNKNOWN_MS = 1500;
const PAUSE_MS = 100;

/**
 * Looks for the person's words in a chat's record, which lags the conversation. It waits long if the newest prompt
 * has them, not at all if it has not, and briefly if no hook has told of a prompt.
 */
export async function onceRecorded<Found>(
  { sessions }: Watcher,
  { session }: Chat,
  isIn: (prompt: ChatPrompt) => boolean,
  look: () => Promise<Found | undefined>,
): Promise<Found | undefined> {
  const prompt = sessions.chats.get(session)?.lastPrompt;
  const deadline = Date.now() + (prompt ? (isIn(prompt) ? EXPECTED_MS : 0) : UNKNOWN_MS);
  for (;;) {
    const isLast = Date.now() >= deadline;
    const found = await look();
    if (found || isLast) return found;
    await sleep(PAUSE_MS);
  }
}
