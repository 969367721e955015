import type { ToolCall } from '../../../agents/agent';
import { contractFor, describeContract } from '../../../core/contract';
import { GOAL_FILE } from '../../../core/drift/goal-file';
import { redirected } from '../../../core/drift/interventions';
import { WINDOW_TURNS } from '../../../core/drift/turns';
import { realTarget } from '../../../system/files';
import { isWithin } from '../../../system/sandbox/mounts';
import { switchChats } from '../../kernel/sessions/chat-switches';
import type { Session } from '../../kernel/sessions/session';
import type { Watcher, Workflow } from '../../kernel/workflow';
import { outline, recentOf } from './activity';
import { checkTurn } from './after-turn';
import { consult, told, toldAt, watched } from './check';
import { driftEffects } from './effects';
import { currentGoal } from './goal-file';
import { setGoal, showGoal } from './goals';
import { countFailure, findLoop } from './loops';
import { checkOnce } from './once';
import { driftState } from './state';
import { tell } from './tell';

/** A hook that is kept waiting too long lets the call through. */
const BRAINSTORM_WAIT_MS = 20_000;

/** Silent unless an agent leaves its goal, breaks its mode or repeats a failure. */
export const driftWorkflow: Workflow = {
  state: driftState,
  view({ state }, { notes, seats }) {
    const note = notes.get('drift');
    const goal = seats.map(({ id }) => state.drift.watched.get(id)?.proposal).find(Boolean);
    return note && goal ? { proposal: { goal, note } } : {};
  },

  next: driftEffects,

  onEvent(watcher, session, event) {
    if (!session.seat) return;
    const recent = recentOf(watcher, session);
    if (event.type === 'tool-refused') recent.refused.add(event.call.id);
    if (event.type === 'tool-ended') countFailure(watcher, session, event);
    if (event.type !== 'turn-ended' || event.outcome === 'failed') return;
    recent.refused.clear();
    recent.turnEnds = [...recent.turnEnds, Date.now()].slice(-WINDOW_TURNS - 1);
    const job = { key: `drift ${session.id}`, title: 'Looking for drift', run: () => checkTurn(watcher, session) };
    void watcher.runner.request(job, watcher.task(session.seat.task));
  },

  async beforeTool(watcher, session, call) {
    if (!isWatched(watcher, session)) return undefined;
    return call.kind === 'shell' ? findLoop(watcher, session, call) : refuseEdit(watcher, session, call);
  },

  beforePrompt: (watcher, session) =>
    session.checkout && isWatched(watcher, session) ? tellGoal(watcher, session, session.checkout) : undefined,
  afterTurn: (watcher, session) => (isWatched(watcher, session) ? checkTurn(watcher, session) : undefined),
  handlers: { goal_show: showGoal, goal_set: setGoal, drift: checkOnce, watch_chats: switchChats },
};

function isWatched({ lastConfiguration }: Watcher, { seat, checkout }: Session): boolean {
  return Boolean(seat ?? (checkout && lastConfiguration.own.drift));
}

/** A chat may not edit its goal. In a brainstorm a seat may not edit its worktree, unless the person has since asked for the work. */
async function refuseEdit(watcher: Watcher, session: Session, { paths }: ToolCall): Promise<string | undefined> {
  if (!session.seat) {
    const refusal =
      '[Pair Watch] Only the person amends the goal. If they asked for this, call goal_set and quote them.';
    return paths.some((path) => path.endsWith(`/${GOAL_FILE}`)) ? refusal : undefined;
  }
  const activity = outline(watcher, session);
  if (
    activity.goal?.mode !== 'brainstorm' ||
    !paths.some((path) => isWithin(realTarget(path), realTarget(activity.root)))
  )
    return undefined;
  await consult(watcher, activity, { atOnce: true, waitMs: BRAINSTORM_WAIT_MS });
  if (watched(watcher, activity).proposal?.mode === 'implement') return undefined;
  return '[WATCHER:MODE] The task is in brainstorm mode, so this write was refused. Put your ideas in your report. If files should change, ask the person to set the mode to implement.';
}

/** A chat has no brief, so it is told its goal once. Later it is told a proposal that came too late for its turn. */
async function tellGoal(watcher: Watcher, session: Session, checkout: string): Promise<string | undefined> {
  // A goal file that cannot be read is reported after the turn.
  const goal = await Promise.resolve(checkout)
    .then(currentGoal)
    .catch(() => undefined);
  if (!goal) return undefined;
  const { statement, mode, scope, nonGoals } = goal;
  const identity = { id: session.transcript, goal, since: goal.at ?? 0 };
  if (goal.session !== session.id && toldAt(watcher, identity, { key: 'goal' }) === undefined) {
    watcher.store.record(told(identity, { key: 'goal' }));
    const terms = describeContract(contractFor(statement, { mode, scope, nonGoals }));
    return `[Pair Watch] The person has set this goal for work here. Their later words outrank it.\n\n${terms}`;
  }
  const { proposal } = watched(watcher, identity);
  return proposal && tell(watcher, session, identity, redirected(proposal, undefined));
}
