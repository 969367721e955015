import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { agents } from '../../../agents';
import { withProfile } from '../../../agents/markers';
import { CONFLICT_TOPIC, isRetired, phaseOf } from '../../../core/progress';
import { pullRequestView } from '../../../core/pull-request';
import type { State } from '../../../core/state';
import { oneLine } from '../../../core/text';
import type { Pending } from '../../../protocol/chat-operations';
import { decisionView, overviewOf } from '../../kernel/overview';
import type { Session, SessionEvent } from '../../kernel/sessions/session';
import type { Watcher } from '../../kernel/workflow';
import { tasksLedBy } from './leads';
import { notRelayable } from './relay';
import type { Lead } from './state';

/** News that comes together wakes a chat once. */
const GATHER_MS = 1000;
const RESTING_PHASES = ['committed', 'answered', 'landed'];

/** Chats that have been woken and have yet to look. More news would only repeat the call. */
const called = (): Set<string> => new Set();

/** Headlines by key. They hold only our own words, since a CLI gives a waking message the standing of a prompt. */
function newsFor(state: State, lead: Lead): Map<string, string> {
  const news = new Map<string, string>();
  for (const task of tasksLedBy(state, lead)) {
    const phase = phaseOf(task);
    if (RESTING_PHASES.includes(phase)) news.set(`${task.id} ${phase} ${task.rounds.length}`, `${task.id} is ${phase}`);
    const { ci, review } = pullRequestView(task) ?? {};
    if (ci === 'passed' && review === 'approved')
      news.set(
        `${task.id} ready ${task.pullRequest?.pushed}`,
        `${task.id} has an approved pull request whose CI passed`,
      );
    for (const { id } of task.openDecisions.values()) news.set(id, `${task.id} has decision ${id}`);
    for (const topic of task.notes.keys())
      if (topic.startsWith(CONFLICT_TOPIC))
        news.set(`${task.id} ${topic}`, `${task.id} would conflict with another task`);
  }
  return news;
}

/** The one list that a lead reads. From now on, the person's words may answer what is in it. */
export function showPending(watcher: Watcher, lead: Lead): Pending {
  const { state, store } = watcher;
  const { tasks, seats } = overviewOf(watcher);
  const open = [...state.decisions.values()].filter(({ closed }) => !closed);
  const keys = new Set([...newsFor(state, lead).keys(), ...open.map(({ id }) => id)]);
  const news = [...keys].filter((key) => !lead.shown.has(key));
  watcher.memory(called).delete(lead.session);
  if (news.length > 0) store.record({ type: 'lead.shown', session: lead.session, news });
  return {
    decisions: open.map((decision) => {
      const ask = watcher.runner.askOf(decision);
      return { ...decisionView(decision, ask), notRelayable: notRelayable(ask?.options ?? []) };
    }),
    tasks: tasks
      .filter(({ id }) => !isRetired(watcher.task(id)))
      .map(({ id, goal, phase, commit, summary, gate, notes, pullRequest, pullRequestStatus }) => ({
        ...{ id, goal: oneLine(goal, 200), phase, commit, summary, gate, notes, pullRequest, pullRequestStatus },
        yours: state.chat.leadOf.get(id) === lead.session,
        seats: seats.filter(({ task }) => task === id).map(({ id, candidate, status }) => ({ id, candidate, status })),
      })),
  };
}

export function wakeLeads(watcher: Watcher): void {
  for (const { session } of watcher.state.chat.leads.values()) {
    if (newsToSend(watcher, session).length > 0)
      void watcher.runner.request({
        key: `wake ${session}`,
        title: `Waking the lead chat ${session}`,
        run: () => wake(watcher, session),
      });
  }
}

/** A chat that was closed, or that ended its turn without looking, may be woken again. */
export function noteLeadEvent(watcher: Watcher, { id }: Session, { type }: SessionEvent): void {
  if ((type === 'session' || type === 'turn-ended') && watcher.memory(called).delete(id)) wakeLeads(watcher);
}

function newsToSend(watcher: Watcher, session: string): [string, string][] {
  const lead = watcher.state.chat.leads.get(session);
  if (!lead || watcher.memory(called).has(session)) return [];
  return [...newsFor(watcher.state, lead)].filter(([key]) => !lead.shown.has(key) && !lead.woken.has(key));
}

async function wake(watcher: Watcher, session: string): Promise<void> {
  await sleep(GATHER_MS);
  const lead = watcher.state.chat.leads.get(session);
  const news = newsToSend(watcher, session);
  if (!lead || news.length === 0) return;
  watcher.memory(called).add(session);
  const env = watcher.sessions.chats.get(session)?.env ?? withProfile(watcher.latestEnv, lead.profile);
  const text = `[Pair Watch] ${news.map(([, headline]) => headline).join('; ')}. Call \`pending\`, then tell the person.`;
  const chat = await watcher.sessions.findChat(lead, env);
  if (!chat) return;
  await agents[chat.cli].chats.post(chat, { id: randomUUID(), text }, env);
  watcher.store.record({ type: 'lead.woken', session, news: news.map(([key]) => key) });
}
