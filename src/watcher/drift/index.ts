import { switchChats } from '../sync/plain-chats';
import type { Workflow } from '../workflow';
import { afterChatTurn, beforeChatPrompt, beforeChatTool } from './chats';
import { driftEffects } from './effects';
import { setGoal, showGoal } from './goals';
import { checkOnce } from './once';
import { noticeUnreportedLoop } from './seat-loops';
import { onSeatEvent, refuseInBrainstorm } from './seats';

/** Silent unless an agent leaves its goal, breaks its mode or repeats a failure. */
export const driftWorkflow: Workflow = {
  next: driftEffects,
  onSeatEvent,
  async beforeTool(watcher, seat, call) {
    if (call.kind === 'shell') await noticeUnreportedLoop(watcher, seat, call);
    return refuseInBrainstorm(watcher, seat, call);
  },
  beforeChatPrompt,
  beforeChatTool,
  afterChatTurn,
  handlers: { goal_show: showGoal, goal_set: setGoal, drift: checkOnce, watch_chats: switchChats },
};
