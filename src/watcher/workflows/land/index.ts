import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import { isFinished, isLanded } from '../../../core/progress';
import { hasOpenPullRequest } from '../../../core/pull-request';
import type { LandingRequest, State, Task } from '../../../core/state';
import { logError } from '../../../system/log';
import { taskView } from '../../kernel/overview';
import type { Watcher, Workflow } from '../../kernel/workflow';
import { LEFT_OUT, laterWork, leftOutNote, stoppedByLaterWork } from '../../tasks/later-work';
import { closedBy, landAsk } from './ask';
import { mergeTask } from './merge';
import { followBases, observeLanding } from './observe';
import { missingLocalBase, retarget } from './onto';
import { openPullRequest } from './pull-request';

/** Takes a gated commit to where the person wants it. */
export const landWorkflow: Workflow = {
  start: followBases,

  *next(task, state) {
    const { landing, commit } = task;
    const ended = { type: 'land.ended', task: task.id } as const;
    if (task.notes.has(LEFT_OUT) && task.landings.at(-1)?.commit !== commit) yield { record: [leftOutNote(task, [])] };
    if (landing?.how === 'keep') yield { record: [ended] };
    else if (landing && isNextToLand(state, task)) {
      yield {
        key: `land ${task.landings.length}`,
        title:
          landing.how !== 'pull-request'
            ? `Landing on ${task.baseBranch}`
            : hasOpenPullRequest(task)
              ? 'Updating the pull request'
              : 'Opening a pull request',
        async run(watcher, signal) {
          const events = await land(watcher, task, landing, signal);
          // The result of a cancelled landing must not end the next one.
          signal.throwIfAborted();
          return events;
        },
        failed: (error) => [{ ...ended, error }],
      };
    } else if (!landing && commit && task.life === 'open' && !task.update && isFinished(task)) {
      const isDealtWith = task.landings.some((each) => each.commit === commit && !each.error);
      if (!isDealtWith && !awaitsPullRequest(task)) yield landAsk(task, commit);
    }
  },

  cancel(watcher, task) {
    if (!task.landing) return false;
    const { id } = task;
    if (task.landing.move) {
      const message = `It is too late to cancel: ${task.baseBranch} is already being moved.`;
      throw new PairWatchError('refused', message, `pair-watch wait ${id} waits for the landing to end.`);
    }
    const hint = task.landing.how === 'pull-request' ? `${task.branch} may already have been pushed.` : undefined;
    const error = { kind: 'failed', message: 'The landing was cancelled.', hint } as const;
    watcher.store.record({ type: 'land.ended', task: id, error });
    return true;
  },

  handlers: {
    async land(watcher, { task: id, how, verifiedOnly, draft, onto }, { name }) {
      const task = watcher.task(id);
      if (draft && how !== 'pull-request')
        throw new PairWatchError('input', 'Only a pull request can be a draft.', 'Add --pr, or leave out --draft.');
      const retargeted = onto === undefined ? [] : await retarget(watcher, task, onto, how, name);
      await observeLanding(watcher, task);
      const { commit, landing } = task;
      if (!commit)
        throw new PairWatchError(
          'refused',
          `Task ${id} has no commit to land.`,
          `pair-watch wait ${id} waits for one.`,
        );
      if (landing && (landing.how !== how || retargeted.length > 0))
        throw new PairWatchError(
          'refused',
          `Task ${id} is already being landed (${landing.how}).`,
          'Wait for that, or cancel it.',
        );
      // A landing that Retire overtook would never end, and every other would queue behind it.
      if (!landing) watcher.openTask(id);
      if (how === 'keep' && isLanded(task)) return taskView(watcher, task);
      const index = task.landings.length;
      const request = { type: 'land.requested', task: id, by: name, how, commit, verifiedOnly, draft } as const;
      if (!landing) watcher.store.record(...closedBy(task, how, name), ...retargeted, request);
      const { error } = await watcher.store.until(() => task.landings[index]);
      if (error) throw PairWatchError.from(error);
      return taskView(watcher, task);
    },
  },
};

/** A repair has its own way to the pull request, and others' pushes must be settled before ours. */
function awaitsPullRequest(task: Task): boolean {
  const isAsked = [...task.openDecisions.values()].some(({ kind }) => kind === 'pull-request');
  const { repair, seen } = task.pullRequest ?? {};
  return isAsked || (repair !== undefined && seen?.state === 'open' && seen.standing !== 'foreign');
}

/** One at a time, so that each is checked against the base as it then is. */
function isNextToLand({ tasks }: State, task: Task): boolean {
  const queue = [...tasks.values()]
    .filter(({ landing }) => landing)
    .sort((a, b) => (a.landing?.at ?? 0) - (b.landing?.at ?? 0));
  return queue[0] === task;
}

async function land(watcher: Watcher, task: Task, landing: LandingRequest, signal: AbortSignal): Promise<Event[]> {
  const later = landing.verifiedOnly || landing.move ? [] : await laterWork(watcher, task);
  if (later.length > 0) return [stoppedByLaterWork(task, later)];
  const noBase = landing.how !== 'pull-request' && (await missingLocalBase(watcher.repo(), task));
  if (noBase) return [noBase];
  const events = await (landing.how === 'pull-request'
    ? openPullRequest(watcher, task, landing, signal)
    : mergeTask(watcher, task, landing, signal));
  if (events.some((event) => event.type === 'land.ended' && event.error)) return events;
  // Work may also have been done while the checks ran. A failure to look must not call the landing failed.
  const leftOut = await laterWork(watcher, task).catch(logError);
  return leftOut ? [...events, leftOutNote(task, leftOut)] : events;
}
