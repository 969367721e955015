import { type Cli, cliTitles } from '../../../core/candidate';
import type { Event, EventOf } from '../../../core/events';
import { limits } from '../../../core/limits';
import { candidateOf } from '../../../core/progress';
import type { Seat, Task } from '../../../core/state';
import { fenced } from '../../../core/text';
import { message } from '../../kernel/sessions/message';
import type { Effect } from '../../kernel/workflow';
import type { Duet } from './state';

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

/** What follows from a seat's newest reply. */
export function* replyEffects(task: Task, { heard, converse, watch }: Duet, seat: Seat, other: Seat): Iterable<Effect> {
  const { lastTurn, awaitedReport, turnsEnded } = seat;
  const of = { task: task.id, seat: seat.id };
  const isNew = turnsEnded > (heard.get(seat.id) ?? 0);
  const atRest =
    !seat.turn && seat.outbox.length === 0 && turnsEnded > (awaitedReport?.afterTurn ?? 0) && !lastTurn?.failure;
  const reply = lastTurn?.outcome === 'completed' ? lastTurn.reply : undefined;
  const done: Event = { type: 'duet.heard', ...of };
  if (awaitedReport && atRest) yield { record: [{ type: 'seat.excused', ...of }] };
  if (converse?.awaited === seat.id) {
    if (!isNew || !atRest) return;
    const { relayed, rounds } = converse;
    const ended = stopped(task, `The conversation ended after ${relayed} of ${rounds} rounds`);
    return yield { record: [done, ...(reply && relayed < rounds ? relay(seat, other, reply, 'converse') : [ended])] };
  }
  // A reply counts though a message waits behind it. An end whose start nobody saw may be an old one, told after a restart.
  if (!isNew || !(atRest || lastTurn?.by)) return;
  if (!watch || converse || !reply?.includes('@')) return yield { record: [done] };
  yield {
    key: `mentions ${seat.id} ${turnsEnded}`,
    title: 'Reading a reply',
    quiet: true,
    async run() {
      const { mentions } = await import('./mentions');
      return [{ ...done, relay: mentions(reply, cliOf(other)) ? reply : undefined }];
    },
  };
}

/** Relays a seat's oldest mention of the other, once it has waited out the cooldown. */
export function* mentionEffects(task: Task, { watch }: Duet, seat: Seat, other: Seat): Iterable<Effect> {
  const pending = watch?.pending.find(({ from }) => from === seat.id);
  if (!watch || !pending) return;
  if (watch.relayed >= MOST_MENTIONS && watch.personWords === task.personWords.length) {
    const reason = `Watching stopped after ${MOST_MENTIONS} relays with no word from you; /watch starts it again`;
    return yield { record: [stopped(task, reason)] };
  }
  const last = watch.lastRelayAt.get(seat.id);
  yield { notBefore: last && last + COOLDOWN_MS, record: relay(seat, other, pending.text, 'mention') };
}

function stopped({ id }: Task, reason: string): Event {
  return { type: 'duet.stopped', task: id, reason };
}

export function duetStep({ duet }: Task): string | undefined {
  if (duet?.converse) return `Conversing: round ${duet.converse.relayed} of ${duet.converse.rounds}`;
  return duet?.watch && 'Relaying mentions';
}
