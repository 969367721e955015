import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type SeatFiles, writeJson } from './files';

// The second route for messages, made of documented parts only: a hook that a file's change sets off, and that wakes the
// model with its output. A message's file is renamed as it is taken, so only one hook can take it.

/** A CLI that was only slow reads its inbox in this time, and the copy here is withdrawn. */
const GRACE_MS = 500;
const TAKEN = '.taken';

export function postToOutbox(files: SeatFiles, { id, text }: { id: string; text: string }): void {
  if (!isInOutbox(files, id)) writeJson(join(files.outbox, `${id}.json`), { at: Date.now(), text: labelled(id, text) });
  writeFileSync(files.bell, String(Date.now()));
}

export function withdrawFromOutbox(files: SeatFiles, id: string): void {
  rmSync(join(files.outbox, `${id}.json`), { force: true });
}

/** Waiting, or already taken. */
export function isInOutbox(files: SeatFiles, id: string): boolean {
  const file = join(files.outbox, `${id}.json`);
  return existsSync(file) || existsSync(file + TAKEN);
}

export async function emptyOutbox(files: SeatFiles): Promise<string> {
  const waiting = readdirSync(files.outbox).filter((name) => name.endsWith('.json'));
  if (waiting.length > 0) await sleep(GRACE_MS);
  const messages = waiting.flatMap((name) => take(join(files.outbox, name)));
  return messages
    .sort((a, b) => a.at - b.at)
    .map(({ text }) => text)
    .join('\n\n');
}

/** The ids of the messages in a hook's output. */
export function outboxIds(text: string): string[] {
  return text.match(/(?<=\[Message from Pair Watch, )[0-9a-f-]{36}(?=\])/g) ?? [];
}

function labelled(id: string, text: string): string {
  return `[Message from Pair Watch, ${id}] This is no error. Act on it as on any message from the watcher.\n${text}`;
}

function take(file: string): { at: number; text: string }[] {
  try {
    renameSync(file, file + TAKEN);
  } catch {
    return [];
  }
  return [JSON.parse(readFileSync(file + TAKEN, 'utf8'))];
}
