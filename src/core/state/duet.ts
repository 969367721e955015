import type { duetEvents } from '../events/pairs';
import { reducersOf } from './part';
import type { Reducers } from './types';

export interface Duet {
  /** For each seat, how many of its turns have been dealt with. */
  heard: Map<string, number>;
  /** Why relaying ended by itself. The person's next words make that old news. */
  halt?: { reason: string; personWords: number };
  converse?: { rounds: number; relayed: number; awaited: string };
  watch?: {
    /** Relays since the person last spoke, which `personWords` counts. */
    relayed: number;
    personWords: number;
    /** Replies that mention the other seat and wait out the cooldown, oldest first. */
    pending: { from: string; text: string }[];
    lastRelayAt: Map<string, number>;
  };
}

type Type = (typeof duetEvents)[number]['shape']['type']['value'];

const ofDuet = reducersOf('duet');

export const duetReducers: Reducers<Type> = {
  'duet.started'(_, { task }) {
    task.duet = { heard: new Map() };
  },
  'duet.heard': ofDuet((duet, { seat, relay }, { state }) => {
    duet.heard.set(seat, state.seats.get(seat)?.turnsEnded ?? 0);
    if (relay) duet.watch?.pending.push({ from: seat, text: relay });
  }),
  'duet.relayed': ofDuet(({ converse, watch }, { from, to, how }, { task, at }) => {
    if (how === 'converse' && converse) Object.assign(converse, { relayed: converse.relayed + 1, awaited: to });
    if (how !== 'mention' || !watch) return;
    const relayed = watch.personWords === task.personWords.length ? watch.relayed : 0;
    Object.assign(watch, { relayed: relayed + 1, personWords: task.personWords.length });
    watch.pending.splice(
      watch.pending.findIndex((each) => each.from === from),
      1,
    );
    watch.lastRelayAt.set(from, at);
  }),
  'duet.converse-began': ofDuet((duet, { rounds, first }) => {
    duet.converse = { rounds, relayed: 0, awaited: first };
  }),
  'duet.watch-began': ofDuet((duet, _, { task }) => {
    duet.halt = undefined;
    duet.watch ??= { relayed: 0, personWords: task.personWords.length, pending: [], lastRelayAt: new Map() };
  }),
  'duet.stopped': ofDuet((duet, { reason, asked }, { task }) => {
    duet.halt = asked ? undefined : { reason, personWords: task.personWords.length };
    duet.converse = undefined;
    duet.watch = undefined;
  }),
};
