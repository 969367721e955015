import * as z from 'zod';
import type { SeatEvent } from '../agent';
import { parseJson } from '../json';
import { messageIdOf, senderOf, textOf } from './items';

const UserMessage = z.object({
  type: z.literal('UserMessage'),
  id: z.string(),
  client_id: z.string().nullish(),
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
});
const Entry = z.object({
  timestamp: z.string().transform(Date.parse),
  type: z.literal('event_msg'),
  payload: z.discriminatedUnion('type', [
    z.object({ type: z.literal('item_completed'), item: UserMessage }),
    z.object({ type: z.literal('turn_aborted') }),
    z.object({
      type: z.literal('task_complete'),
      last_agent_message: z.string().nullish(),
      error: z.object({ message: z.string() }).nullish(),
    }),
  ]),
});

/** Reads a rollout line by line, as a seat's events with their times. */
export function rolloutReader(listener: (event: SeatEvent, at: number) => void): (line: Buffer) => void {
  let inTurn = false;
  return (line) => {
    if (!line.toString('latin1', 0, 200).includes('"event_msg"')) return;
    const { timestamp: at = 0, payload } = parseJson(Entry, line.toString()) ?? {};
    if (!payload) return;
    if (payload.type === 'item_completed') {
      const { id, client_id: clientId, content } = payload.item;
      const item = { type: 'userMessage', id, clientId, content } as const;
      const [by, ours] = [senderOf(item), messageIdOf(item)];
      if (!inTurn) listener({ type: 'turn-started', by }, at);
      if (ours) listener({ type: 'message-delivered', id: ours }, at);
      if (by === 'human') listener({ type: 'human-typed', id, text: textOf(item) }, at);
    } else if (payload.type === 'turn_aborted') listener({ type: 'turn-ended', outcome: 'interrupted' }, at);
    else if (payload.error)
      listener({ type: 'turn-ended', outcome: 'failed', failure: { cause: 'other', ...payload.error } }, at);
    else listener({ type: 'turn-ended', outcome: 'completed', reply: payload.last_agent_message ?? undefined }, at);
    inTurn = payload.type === 'item_completed';
  };
}
