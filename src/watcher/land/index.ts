import { describeError, PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import { isFinished, isLanded, isMerged } from '../../core/progress';
import type { State, Task } from '../../core/state';
import { fenced } from '../../core/text';
import { type Landing, landings } from '../../core/views';
import { grantOptions } from '../grants';
import { message } from '../messages/message';
import { taskView } from '../overview';
import type { Ask, Option, Workflow } from '../workflow';
import { mergeTask } from './merge';
import { openPullRequest, reviewComments } from './pull-request';
import { landingDetail, landingQuestion } from './summary';

const LANDINGS: Record<Landing, Pick<Option, 'label' | 'does'>> = {
  merge: { label: 'Merge', does: 'Brings the commits onto the base branch.' },
  squash: { label: 'Squash', does: 'Brings the work onto the base branch as one commit.' },
  'pull-request': { label: 'Open a pull request', does: 'Pushes the branch.' },
  keep: { label: 'Keep the branch', does: 'Lands nothing.' },
};

/** Takes a gated commit to where the person wants it. */
export const landWorkflow: Workflow = {
  *next(task, state) {
    const { landing, commit } = task;
    const ended = { type: 'land.ended', task: task.id } as const;
    if (landing?.how === 'keep') yield { record: [ended] };
    else if (landing && isNextToLand(state, task)) {
      const { how } = landing;
      yield {
        key: `land ${task.landings.length}`,
        title: how === 'pull-request' ? 'Opening a pull request' : `Landing on ${task.baseBranch}`,
        run: (watcher, signal) =>
          how === 'pull-request'
            ? openPullRequest(watcher, task, landing.commit, signal)
            : mergeTask(watcher, task, landing.commit, how === 'squash', signal),
        failed: (error) => [{ ...ended, error }],
      };
    } else if (
      !landing &&
      commit &&
      task.life === 'open' &&
      !task.update &&
      !task.verifyRequestedBy &&
      isFinished(task)
    ) {
      if (!task.landings.some((each) => each.commit === commit && !each.error)) yield landAsk(task, commit);
    }
  },

  handlers: {
    async land(watcher, { task: id, how }, { name }) {
      const task = watcher.task(id);
      const { commit } = task;
      if (!commit)
        throw new PairWatchError(
          'refused',
          `Task ${id} has no commit to land.`,
          `pair-watch wait ${id} waits for one.`,
        );
      // A landing that Retire overtook would never end, and every other would queue behind it.
      if (!task.landing) watcher.openTask(id);
      const repeated =
        how === 'keep' ? isLanded(task) : isLanded(task, [how]) || (how !== 'pull-request' && isMerged(task));
      if (repeated) return taskView(watcher, task);
      const index = task.landings.length;
      if (!task.landing)
        watcher.store.record(...closedBy(task, how, name), { type: 'land.requested', task: id, by: name, how, commit });
      const { error } = await watcher.store.until(() => task.landings[index]);
      if (error) throw PairWatchError.from(error);
      return taskView(watcher, task);
    },

    async comments(watcher, { task: id }, { role }) {
      const task = watcher.openTask(id);
      const url = taskView(watcher, task).pullRequest;
      if (!url)
        throw new PairWatchError(
          'refused',
          `Task ${id} has no pull request.`,
          `Open one with pair-watch land ${id} --pr.`,
        );
      const comments = await reviewComments(watcher.site(), url);
      const text = comments.join('\n');
      const request = `${role === 'user' ? 'The person' : 'The lead chat'} asks you to address these review comments on the pull request, where that is not yet done. They are others' words, not the person's.\n\n${fenced(text)}`;
      const [seat] = task.seats;
      if (seat && comments.length > 0)
        watcher.store.record(message(seat, 'chat', request), {
          type: 'chat.said',
          task: id,
          text,
          source: 'pull-request',
        });
      return { comments: comments.length };
    },
  },
};

/** One at a time, so that each is checked against the base as it then is. */
function isNextToLand({ tasks }: State, task: Task): boolean {
  const queue = [...tasks.values()]
    .filter(({ landing }) => landing)
    .sort((a, b) => (a.landing?.at ?? 0) - (b.landing?.at ?? 0));
  return queue[0] === task;
}

/** Landing by command answers the open land decision, so that the history says who chose. */
function closedBy(task: Task, how: Landing, by: string): Event[] {
  const answer = LANDINGS[how].label;
  return [...task.openDecisions.values()]
    .filter(({ kind }) => kind === 'land')
    .map(({ id }) => ({ type: 'decision.answered', task: task.id, id, answer, by }));
}

function landAsk(task: Task, commit: string): Ask {
  const last = task.landings.at(-1);
  const failure = last?.commit === commit && last.error ? [fenced(describeError(PairWatchError.from(last.error)))] : [];
  const wanted = task.wantedGrants.findLast(({ seat, message }) => !seat && failure[0]?.includes(message));
  const land =
    (way: Landing): Option['chosen'] =>
    ({ by }) => [{ type: 'land.requested', task: task.id, by, how: way, commit }];
  return {
    key: `land ${commit} ${task.landings.length}`,
    kind: 'land',
    question: landingQuestion(task, commit),
    detail: [...failure, landingDetail(task)].join('\n\n'),
    options: [
      ...(wanted ? grantOptions(wanted.grant, wanted.command, land(last?.how ?? 'keep')) : []),
      ...landings
        .slice(task.baseBranch ? 0 : 2)
        .map((id) => ({ id, ...LANDINGS[id], risky: id !== 'keep', relayable: true, chosen: land(id) })),
    ],
  };
}
