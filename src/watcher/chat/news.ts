import { randomUUID } from 'node:crypto';
import { agents } from '../../agents';
import type { Chat, ChatEvent } from '../../agents/chat';
import { withProfile } from '../../agents/markers';
import { describeError } from '../../core/errors';
import { isRetired, phaseOf } from '../../core/progress';
import type { State } from '../../core/state';
import type { Lead } from '../../core/state/chat';
import { oneLine } from '../../core/text';
import type { Pending } from '../../protocol/chat-operations';
import { CONFLICT_TOPIC } from '../overlap';
import { decisionView, overviewOf } from '../overview';
import type { Watcher } from '../watcher';
import { chatOf, heard } from './hooks';
import { tasksLedBy } from './leads';
import { notRelayable } from './relay';

/** News that comes together wakes a chat once. */
const GATHER_MS = 1000;
const RESTING_PHASES = ['committed', 'answered', 'landed'];

/** Chats that have been woken and have yet to look. More news would only repeat the call. */
const called = new Set<string>();
const timers = new Map<string, NodeJS.Timeout>();

/** Headlines by key. They hold only our own words, since a CLI gives a waking message the standing of a prompt. */
function newsFor(state: State, lead: Lead): Map<string, string> {
  const news = new Map<string, string>();
  for (const task of tasksLedBy(state, lead)) {
    const phase = phaseOf(task);
    if (RESTING_PHASES.includes(phase)) news.set(`${task.id} ${phase} ${task.rounds.length}`, `${task.id} is ${phase}`);
    for (const { id } of task.openDecisions.values()) news.set(id, `${task.id} has decision ${id}`);
    for (const topic of task.notes.keys())
      if (topic.startsWith(CONFLICT_TOPIC))
        news.set(`${task.id} ${topic}`, `${task.id} would conflict with another task`);
  }
  return news;
}

function unheard(state: State, lead: Lead): [string, string][] {
  return [...newsFor(state, lead)].filter(([key]) => !lead.shown.has(key) && !lead.woken.has(key));
}

/** The one list that a lead reads. From now on, the person's words may answer what is in it. */
export function showPending(watcher: Watcher, lead: Lead): Pending {
  const { state, store } = watcher;
  const { tasks, seats } = overviewOf(watcher);
  const open = [...state.decisions.values()].filter(({ closed }) => !closed);
  const keys = new Set([...newsFor(state, lead).keys(), ...open.map(({ id }) => id)]);
  const news = [...keys].filter((key) => !lead.shown.has(key));
  called.delete(lead.session);
  if (news.length > 0) store.record({ type: 'lead.shown', session: lead.session, news });
  return {
    decisions: open.map((decision) => {
      const ask = watcher.runner.askOf(decision);
      return { ...decisionView(decision, ask), notRelayable: notRelayable(ask?.options ?? []) };
    }),
    tasks: tasks
      .filter(({ id }) => !isRetired(watcher.task(id)))
      .map(({ id, goal, phase, commit, summary, gate, notes }) => ({
        ...{ id, goal: oneLine(goal, 200), phase, commit, summary, gate, notes },
        yours: state.chat.leadOf.get(id) === lead.session,
        seats: seats.filter(({ task }) => task === id).map(({ id, candidate, status }) => ({ id, candidate, status })),
      })),
  };
}

export function wakeLeads(watcher: Watcher): void {
  for (const lead of watcher.state.chat.leads.values()) {
    const { session } = lead;
    if (timers.has(session) || called.has(session) || unheard(watcher.state, lead).length === 0) continue;
    timers.set(
      session,
      setTimeout(() => void wake(watcher, session), GATHER_MS),
    );
  }
}

/** A chat that was closed, or that ended its turn without looking, may be woken again. */
export function noteLeadEvent(watcher: Watcher, { session }: Chat, { type }: ChatEvent): void {
  if ((type === 'session' || type === 'turn-ended') && called.delete(session)) wakeLeads(watcher);
}

async function wake(watcher: Watcher, session: string): Promise<void> {
  timers.delete(session);
  const lead = watcher.state.chat.leads.get(session);
  const news = lead ? unheard(watcher.state, lead) : [];
  if (!lead || news.length === 0) return;
  called.add(session);
  const env = heard.get(session)?.env ?? withProfile(watcher.latestEnv, lead.profile);
  const text = `[Pair Watch] ${news.map(([, headline]) => headline).join('; ')}. Call \`pending\`, then tell the person.`;
  try {
    const chat = await chatOf(lead, env);
    if (!chat) return;
    await agents[chat.cli].chats.post(chat, { id: randomUUID(), text }, env);
    watcher.store.record({ type: 'lead.woken', session, news: news.map(([key]) => key) });
  } catch (error) {
    console.error(`The lead chat ${session} was not woken: ${describeError(error)}`);
  }
}
