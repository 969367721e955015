import { describeError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import { fenced, someOf } from '../../../core/text';
import { type Landing, landings } from '../../../core/views';
import type { Ask, Option } from '../../kernel/workflow';
import { grantOptions } from '../../tasks/grants';
import { landingDetail, landingQuestion } from './summary';

const LANDINGS: Record<Landing, Pick<Option, 'label' | 'does'>> = {
  merge: { label: 'Merge', does: 'Brings the commits onto the base branch.' },
  squash: { label: 'Squash', does: 'Brings the work onto the base branch as one commit.' },
  'pull-request': { label: 'Open a pull request', does: 'Pushes the branch.' },
  keep: { label: 'Keep the branch', does: 'Lands nothing.' },
};

export function landAsk(task: Task, commit: string): Ask {
  const newest = task.landings.at(-1);
  const last = newest?.commit === commit ? newest : undefined;
  const land =
    (how: Landing, verifiedOnly?: boolean): Option['chosen'] =>
    ({ by }) => [{ type: 'land.requested', task: task.id, by, how, commit, verifiedOnly }];
  // A verification that finds the later work gone makes no new commit, and then this is asked anew.
  const ask = { key: `land ${commit} ${task.landings.length}`, kind: 'land' } as const;
  if (last?.laterWork && !task.answeredKeys.has(ask.key)) {
    return {
      ...ask,
      question: `${someOf(last.laterWork)} changed after the verified commit. Verify that first?`,
      options: [
        {
          id: 'verify',
          label: 'Verify it first',
          does: 'Checks and reviews the worktree as it is now, then asks again.',
          says: 'yes',
          relayable: true,
          chosen: ({ by }) => [{ type: 'verify.requested', task: task.id, by }],
        },
        {
          id: 'verified-only',
          label: 'Land without it',
          does: `Lands ${commit.slice(0, 7)}. The later work stays in the worktree.`,
          risky: true,
          relayable: true,
          chosen: land(last.how, true),
        },
      ],
    };
  }
  const failure = last?.error && !last.laterWork ? [fenced(describeError(last.error))] : [];
  return {
    ...ask,
    key: last?.laterWork ? `${ask.key} again` : ask.key,
    question: landingQuestion(task, commit),
    detail: [...failure, landingDetail(task)].join('\n\n'),
    options: [
      ...(last?.denied ? grantOptions(last.denied.grant, last.denied.command, land(last.how, last.verifiedOnly)) : []),
      ...landings
        .slice(task.baseBranch ? 0 : 2)
        .map((id) => ({ id, ...LANDINGS[id], risky: id !== 'keep', relayable: true, chosen: land(id) })),
    ],
  };
}

/** Landing by command answers the open land decision, so that the history says who chose. */
export function closedBy(task: Task, how: Landing, by: string): Event[] {
  const answer = LANDINGS[how].label;
  return [...task.openDecisions.values()]
    .filter(({ kind }) => kind === 'land')
    .map(({ id }) => ({ type: 'decision.answered', task: task.id, id, answer, by }));
}
