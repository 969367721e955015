import type { Facts } from '../../../core/events';
import type { StatePart } from '../../../core/state';
import type { RepositoryReducers } from '../../../core/state/types';
import { chatEvents } from './events';

/** A chat of the person's that directs seats, and changes no source itself. */
export interface Lead extends Facts<'lead.began'> {
  since: number;
  /** When it was first shown each piece of news. A decision's key is its id. */
  shown: Map<string, number>;
  woken: Set<string>;
  /** Words of the person's that have answered a decision, and answer no other. */
  spent: Set<string>;
}

export interface ChatState {
  /** By session. */
  leads: Map<string, Lead>;
  /** The session that started or took over each task. */
  leadOf: Map<string, string>;
}

const reducers: Partial<RepositoryReducers> = {
  'lead.began'({ session, cli, profile, implementer, seat, plan }, { state: { chat }, at }) {
    const memory = chat.leads.get(session) ?? { shown: new Map(), woken: new Set<string>(), spent: new Set<string>() };
    chat.leads.set(session, { ...memory, session, cli, profile, implementer, seat, plan, since: at });
  },
  'lead.ended'({ session }, { state }) {
    state.chat.leads.delete(session);
  },
  'lead.assigned'({ task, session }, { state: { chat } }) {
    chat.leadOf.set(task, session);
    const lead = chat.leads.get(session);
    // A chat serves as the seat of one task.
    if (lead) lead.seat = undefined;
  },
  'lead.woken'({ session, news }, { state }) {
    for (const key of news) state.chat.leads.get(session)?.woken.add(key);
  },
  'lead.shown'({ session, news }, { state, at }) {
    for (const key of news) state.chat.leads.get(session)?.shown.set(key, at);
  },
  'lead.relayed'({ session, words }, { state }) {
    state.chat.leads.get(session)?.spent.add(words);
  },
};

export const chatState: StatePart = {
  events: chatEvents,
  initial: () => ({ chat: { leads: new Map(), leadOf: new Map() } }),
  reducers,
  timeline: {
    'chat.said': ({ text }) => `Passed on to the seat: ${text}`,
  },
};

declare module '../../../core/state/types' {
  interface State {
    chat: ChatState;
  }
}
