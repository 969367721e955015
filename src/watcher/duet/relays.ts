import { type Cli, cliTitles } from '../../core/candidate';
import type { Event, EventOf } from '../../core/events';
import { limits } from '../../core/limits';
import { candidateOf } from '../../core/progress';
import type { Seat, Task } from '../../core/state';
import type { Duet } from '../../core/state/duet';
import { fenced } from '../../core/text';
import { message } from '../messages/message';
import type { Effect } from '../workflow';

const COOLDOWN_MS = 8000;
/** Two agents that keep mentioning each other are stopped after this many relays with no word from the person. */
const MOST_MENTIONS = 6;

export const cliOf = (seat: Seat): Cli => candidateOf(seat).cli;

export function relay(from: Seat, to: Seat, reply: string, how: EventOf<'duet.relayed'>['how'], prompt = ''): Event[] {
  const cut =
    reply.length > limits.messageBytes / 4 ? `${reply.slice(0, limits.messageBytes / 4)}\n… cut here.` : reply;
  const text = `${prompt && `The person writes: ${prompt}\n\n`}${cliTitles[cliOf(from)]} said:\n${fenced(cut)}`;
  return [{ type: 'duet.relayed', task: from.task, from: from.id, to: to.id, how }, message(to, 'notice', text)];
}

/** What follows from a seat's newest reply, and from mentions that have waited out their cooldown. */
export function* relayEffects(task: Task, { heard, converse, watch }: Duet, seat: Seat, other: Seat): Iterable<Effect> {
  const of = { task: task.id, seat: seat.id };
  const stopped = (reason: string): Event => ({ type: 'duet.stopped', task: task.id, reason });
  const { lastTurn, owes, turnsEnded } = seat;
  const replied =
    !seat.turn && seat.outbox.length === 0 && turnsEnded > Math.max(heard.get(seat.id) ?? 0, owes?.afterTurn ?? 0);
  if (replied && !lastTurn?.failure) {
    const reply = lastTurn?.outcome === 'completed' ? lastTurn.reply : undefined;
    const done: Event[] = [
      { type: 'duet.heard', ...of },
      { type: 'seat.excused', ...of },
    ];
    if (converse?.awaited === seat.id) {
      const goesOn = reply && converse.relayed < converse.rounds;
      yield {
        record: [
          ...done,
          ...(goesOn
            ? relay(seat, other, reply, 'converse')
            : [stopped(`The conversation ended after ${converse.relayed} of ${converse.rounds} rounds`)]),
        ],
      };
    } else if (watch && !converse && reply?.includes('@')) {
      yield {
        key: `mentions ${seat.id} ${turnsEnded}`,
        title: 'Reading a reply',
        quiet: true,
        async run() {
          const { mentions } = await import('./mentions');
          return [
            { type: 'duet.heard', ...of, relay: mentions(reply, cliOf(other)) ? reply : undefined },
            { type: 'seat.excused', ...of },
          ];
        },
      };
    } else yield { record: done };
  }
  const pending = watch?.pending.find(({ from }) => from === seat.id);
  if (!watch || !pending) return;
  if (watch.relayed >= MOST_MENTIONS && watch.personWords === task.personWords.length) {
    return yield {
      record: [stopped(`Watching stopped after ${MOST_MENTIONS} relays with no word from you; /watch starts it again`)],
    };
  }
  const last = watch.lastRelayAt.get(seat.id);
  yield { notBefore: last && last + COOLDOWN_MS, record: relay(seat, other, pending.text, 'mention') };
}

export function duetStep({ duet }: Task): string | undefined {
  if (duet?.converse) return `Conversing: round ${duet.converse.relayed} of ${duet.converse.rounds}`;
  return duet?.watch && 'Relaying mentions';
}
