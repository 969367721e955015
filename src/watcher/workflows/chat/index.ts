import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { updatePlugin } from '../../../agents/plugin';
import { takeHook } from '../../kernel/sessions/chat-hooks';
import { callSeatTool } from '../../kernel/sessions/chat-seat';
import type { Workflow } from '../../kernel/workflow';
import { lead, start, stopLeading } from './lead';
import { leading } from './leads';
import { noteLeadEvent, showPending, wakeLeads } from './news';
import { couldChange, isInside } from './read-only';
import { relay } from './relay';
import { chatState } from './state';

const LEAD_IS_READ_ONLY =
  'This chat leads Pair Watch seats, so it only reads: no edits, and only plain reading commands such as rg, cat and git diff. Give the work to a seat with `start` or `send`. If the person wants you to do it yourself, call `stopLeading`.';

/** The person's own chats, as leads and as seats. */
export const chatWorkflow: Workflow = {
  state: chatState,
  hasRole: ({ state }, { session }) => state.chat.leads.has(session),
  start(watcher) {
    watcher.store.onChange((events) => events.length > 0 && wakeLeads(watcher));
    wakeLeads(watcher);
    const run = (): Promise<unknown> => updatePlugin(dirname(fileURLToPath(import.meta.url)), watcher.latestEnv);
    void watcher.runner.request({ key: 'plugin', title: 'Updating the installed skills', run });
  },

  onEvent: noteLeadEvent,

  beforeTool(watcher, { id, chat, seat }, call) {
    if (!chat) return undefined;
    const { state, repository, places } = watcher;
    const folders = [repository.root, places.worktrees, ...[...state.tasks.values()].map(({ worktree }) => worktree)];
    if (!seat) {
      const ours = [chat.cwd, places.stateRoot, places.configFile];
      return state.chat.leads.has(id) && couldChange(call, [...folders, ...ours]) ? LEAD_IS_READ_ONLY : undefined;
    }
    const { worktree } = watcher.task(seat.task);
    const stray = call.paths.find((path) => !isInside(path, worktree) && folders.some((each) => isInside(path, each)));
    return stray && `This chat is a Pair Watch seat. Make that change in ${worktree}.`;
  },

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
