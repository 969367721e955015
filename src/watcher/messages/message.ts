import { randomUUID } from 'node:crypto';
import type { EventOf } from '../../core/events';
import type { Message, Seat } from '../../core/state';

export function message(
  seat: Seat,
  kind: Message['kind'],
  text: string,
  wantsReport = true,
): EventOf<'message.queued'> {
  return {
    type: 'message.queued',
    task: seat.task,
    seat: seat.id,
    id: randomUUID(),
    kind,
    text: `[Pair Watch] ${text}`,
    wantsReport,
  };
}
