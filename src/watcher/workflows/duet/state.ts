import type { StatePart } from '../../../core/state';
import { reducersOf } from '../../../core/state/part';
import type { Reducers } from '../../../core/state/types';
import { duetEvents } from './events';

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

const ofDuet = reducersOf('duet');

const reducers: Partial<Reducers> = {
  'duet.started'(_, { task }) {
    task.duet = { heard: new Map() };
    task.pacedBy = 'person';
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

export const duetState: StatePart = {
  events: duetEvents,
  reducers,
  timeline: {
    'duet.relayed': ({ from, to, how }, name) => `Relayed ${name(from)} to ${name(to)} (${how})`,
    'duet.stopped': ({ reason }) => reason,
  },
};

declare module '../../../core/state/types' {
  interface Task {
    duet?: Duet;
  }
}
