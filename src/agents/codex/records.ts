import type { SeatEvent } from '../agent';
import { contentText, type Fields, fields, parseFields, text } from '../transcript/values';

const OUR_PREFIX = 'pw:';
const UUID_VERSION = /^[\da-f]{8}-[\da-f]{4}-(\d)[\da-f]{3}-[\da-f]{4}-[\da-f]{12}$/;
const PATCHED_PATH = /^\s*\*\*\* (?:Add File|Update File|Delete File|Move to): (.+?)\s*$/gm;

export const clientIdOf = (messageId: string): string => `${OUR_PREFIX}${messageId}`;

export function messageIdOf(clientId: string | null | undefined): string | undefined {
  return clientId?.startsWith(OUR_PREFIX) ? clientId.slice(OUR_PREFIX.length) : undefined;
}

/** The terminal UI labels what is typed with a version 4 UUID, and `codex queue` uses version 7. Older versions have no label. */
export function labelOf(clientId: string | null | undefined): 'watcher' | 'human' | 'other' | undefined {
  if (messageIdOf(clientId)) return 'watcher';
  const version = UUID_VERSION.exec(clientId ?? '')?.[1];
  return version === '4' ? 'human' : version === '7' ? 'other' : undefined;
}

export function patchedPaths(patch: string): string[] {
  return [...patch.matchAll(PATCHED_PATH)].map(([, path = '']) => path);
}

/** Older versions log events in snake case; newer ones log completed items. */
export function eventOf({ type, payload }: Fields): Fields {
  const event = type === 'event_msg' ? fields(payload) : {};
  return event.type === 'item_completed' ? fields(event.item) : event;
}

export function userMessage(event: Fields): { id: string; clientId: string; words: string } | undefined {
  if (event.type !== 'UserMessage' && event.type !== 'user_message') return undefined;
  return { id: text(event.id), clientId: text(event.client_id), words: contentText(event.message ?? event.content) };
}

/** Reads a chat's rollout line by line, as a seat's events with their times. Here only a label proves a person. */
export function chatReader(listener: (event: SeatEvent, at: number) => void): (line: Buffer) => void {
  let inTurn = false;
  return (line) => {
    const record = parseFields(line.toString()) ?? {};
    const event = eventOf(record);
    const emit = (seen: SeatEvent): void => listener(seen, Date.parse(text(record.timestamp)));
    const message = userMessage(event);
    const end = turnEnd(event);
    if (end) emit(end);
    if (message) {
      const [by = 'other', ours] = [labelOf(message.clientId), messageIdOf(message.clientId)];
      if (!inTurn) emit({ type: 'turn-started', by });
      if (ours) emit({ type: 'message-delivered', id: ours });
      if (by === 'human') emit({ type: 'human-typed', id: message.id, text: message.words });
    }
    if (message || end) inTurn = !end;
  };
}

function turnEnd({ type, error, last_agent_message: reply }: Fields): SeatEvent | undefined {
  if (type === 'turn_aborted') return { type: 'turn-ended', outcome: 'interrupted' };
  if (type !== 'task_complete') return undefined;
  if (!error) return { type: 'turn-ended', outcome: 'completed', reply: text(reply) || undefined };
  return { type: 'turn-ended', outcome: 'failed', failure: { cause: 'other', message: text(fields(error).message) } };
}
