import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { updatePlugin } from '../../agents/plugin';
import { describeError } from '../../core/errors';
import type { Workflow } from '../workflow';
import { takeHook } from './hooks';
import { lead, start, stopLeading } from './lead';
import { leading } from './leads';
import { noteLeadEvent, showPending, wakeLeads } from './news';
import { couldChange, isInside } from './read-only';
import { lastPrompts } from './record-lag';
import { relay } from './relay';
import { actsOnBrief, callSeatTool, hosts, passToolEvent, seatOfChat } from './seat';

const LEAD_IS_READ_ONLY =
  'This chat leads Pair Watch seats, so it only reads: no edits, and only plain reading commands such as rg, cat and git diff. Give the work to a seat with `start` or `send`. If the person wants you to do it yourself, call `stopLeading`.';

/** The person's own chats, as leads and as seats. */
export const chatWorkflow: Workflow = {
  start(watcher) {
    watcher.store.onChange((events) => events.length > 0 && wakeLeads(watcher));
    wakeLeads(watcher);
    updatePlugin(dirname(fileURLToPath(import.meta.url)), watcher.latestEnv).catch((error: unknown) =>
      console.error(`The installed skills were not updated: ${describeError(error)}`),
    );
  },

  onChatEvent(watcher, chat, event) {
    if (event.type === 'prompt') lastPrompts.set(chat.session, { text: event.text, at: Date.now() });
    noteLeadEvent(watcher, chat, event);
    passToolEvent(chat, event);
  },

  beforeChatTool(watcher, { session, cwd }, call) {
    const { state, repository, places } = watcher;
    const folders = [repository.root, places.worktrees, ...[...state.tasks.values()].map(({ worktree }) => worktree)];
    if (state.chat.leads.has(session)) {
      const ours = [places.stateRoot, places.configFile];
      return couldChange(call, [...folders, cwd, ...ours]) ? LEAD_IS_READ_ONLY : undefined;
    }
    const seat = seatOfChat(state, session);
    if (!seat || !actsOnBrief(seat, session) || !hosts.has(session) || call.kind === 'other') return undefined;
    const { worktree } = watcher.task(seat.task);
    const stray = call.paths.find((path) => !isInside(path, worktree) && folders.some((each) => isInside(path, each)));
    return stray
      ? `This chat is a Pair Watch seat. Make that change in ${worktree}.`
      : hosts.get(session)?.beforeTool(call);
  },

  beforeChatPrompt: (_, { session }) => hosts.get(session)?.beforePrompt(),

  handlers: {
    hook: takeHook,
    start,
    lead,
    stopLeading,
    relay,
    pending: (watcher, _, caller) => showPending(watcher, leading(watcher, caller).lead),
    report: (watcher, input, caller) => callSeatTool(watcher, 'report', input, caller),
    ask: (watcher, input, caller) => callSeatTool(watcher, 'ask', input, caller),
    contract: (watcher, input, caller) => callSeatTool(watcher, 'status', input, caller),
  },
};
