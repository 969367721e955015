import { profileOf } from '../../../agents/markers';
import { type Cli, cliTitles } from '../../../core/candidate';
import type { Event } from '../../../core/events';
import { chooseImplementers } from '../../../core/models';
import { asksForPlan } from '../../../core/planning';
import { isRetired } from '../../../core/progress';
import { wantChatHooks } from '../../kernel/sessions/chat-switches';
import type { Handlers, Watcher } from '../../kernel/workflow';
import { nextSeatId, startTask } from '../../tasks/start';
import protocol from './lead.md';
import { callingChat, leading, tasksLedBy } from './leads';
import { showPending } from './news';
import { parseRequest } from './request';
import { startInChat } from './seat-start';

/** A chat that led nothing for this long is taken to have been closed for good. */
const FORGOTTEN_MS = 7 * 24 * 3600_000;

export const lead: Handlers['lead'] = (watcher, { request }, caller) => {
  const { state, store } = watcher;
  const { cli, session } = callingChat(caller);
  const { goal, ...chosen } = parseRequest(request, cli);
  for (const other of state.chat.leads.values())
    if (other.since < Date.now() - FORGOTTEN_MS && tasksLedBy(state, other).length === 0)
      release(watcher, other.session);
  const takenOver = [...state.tasks.values()].filter((task) => !goal && !isRetired(task));
  wantChatHooks(watcher, 'lead', true, session);
  store.record(...takenOver.map(({ id }): Event => ({ type: 'lead.assigned', task: id, session })), {
    type: 'lead.began',
    session,
    cli,
    profile: profileOf(caller.env),
    plan: asksForPlan(goal) || undefined,
    ...chosen,
  });
  const task = goal
    ? `The person's goal:\n\n${goal}`
    : 'The person gave no goal, so you have taken over the tasks below. Tell them how these stand, or ask for a goal.';
  const pending = showPending(watcher, leading(watcher, caller).lead);
  return [protocol.trim(), task, `Pending now:\n\n${JSON.stringify(pending)}`].join('\n\n');
};

export const stopLeading: Handlers['stopLeading'] = (watcher, _, caller) => {
  release(watcher, callingChat(caller).session);
  return 'This chat no longer leads, and may edit again. Its seats go on, and their decisions wait in the editor and in pair-watch status.';
};

function release(watcher: Watcher, session: string): void {
  if (watcher.state.chat.leads.has(session)) watcher.store.record({ type: 'lead.ended', session });
  wantChatHooks(watcher, 'lead', false, session);
}

/** Starts a task for any caller. For a lead, the person's options outrank what the model asks for. */
export const start: Handlers['start'] = async (watcher, asked, caller) => {
  const lead = watcher.state.chat.leads.get(caller.chat?.session ?? '');
  const input = { ...asked, plan: lead?.plan ?? asked.plan };
  const assigned = (task: string): Event[] => (lead ? [{ type: 'lead.assigned', task, session: lead.session }] : []);
  const seat = lead?.seat ?? input.seat;
  const implementer = lead ? (lead.implementer ?? input.implementer ?? ownCli(watcher, lead.cli)) : input.implementer;
  const started =
    seat === undefined
      ? await startTask(watcher, { ...input, implementer }, caller, (task, { candidates, source }) => [
          { type: 'seat.added', task, seat: nextSeatId(watcher.state), candidates, source },
          ...assigned(task),
        ])
      : await startInChat(watcher, { ...input, seat }, caller, assigned);
  if (lead && !watcher.sessions.chats.has(lead.session)) {
    const unguarded = `The plugin's hooks are not running in this chat, so nothing keeps it read-only. Tell the person to allow them with /hooks in ${cliTitles[lead.cli]}.`;
    started.notes.push(unguarded);
  }
  return started;
};

/** Where no settings choose, seats run on the subscription that the lead is using. */
function ownCli(watcher: Watcher, cli: Cli): Cli | undefined {
  return chooseImplementers(watcher.configuration()).source === 'defaults' ? cli : undefined;
}
