import { describeError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import { hasOpenPullRequest } from '../../../core/pull-request';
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

/** Scripts answer by the label, so it stays. */
const UPDATE = { ...LANDINGS['pull-request'], does: 'Pushes to the one that is open, and adds to its description.' };
const DRAFT = { id: 'draft', label: 'Push as a draft', does: 'Opens a draft pull request.' };

export function landAsk(task: Task, commit: string): Ask {
  const newest = task.landings.at(-1);
  const last = newest?.commit === commit ? newest : undefined;
  const land =
    (how: Landing, verifiedOnly?: boolean, draft?: boolean): Option['chosen'] =>
    ({ by }) => [{ type: 'land.requested', task: task.id, by, how, commit, verifiedOnly, draft }];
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
          chosen: land(last.how, true, last.draft),
        },
      ],
    };
  }
  const onto = (baseBranch: string, chosen: Option['chosen']): Option => ({
    id: 'onto',
    label: `Use ${baseBranch} as the base`,
    does: `Lands it there instead, as ${last?.how === 'pull-request' ? 'a pull request' : `a ${last?.how}`}.`,
    risky: true,
    relayable: true,
    chosen: (answer) => [{ type: 'task.retargeted', task: task.id, baseBranch, by: answer.by }, ...chosen(answer)],
  });
  const isOpen = hasOpenPullRequest(task);
  const ways = isOpen ? { ...LANDINGS, 'pull-request': UPDATE } : LANDINGS;
  const failure = last?.error && !last.laterWork ? [fenced(describeError(last.error))] : [];
  return {
    ...ask,
    key: last?.laterWork ? `${ask.key} again` : ask.key,
    question: landingQuestion(task, commit),
    detail: [...failure, landingDetail(task)].join('\n\n'),
    options: [
      ...(last?.denied
        ? grantOptions(last.denied.grant, last.denied.command, land(last.how, last.verifiedOnly, last.draft))
        : []),
      ...(last?.otherBase ? [onto(last.otherBase, land(last.how, last.verifiedOnly, last.draft))] : []),
      ...landings
        .slice(task.baseBranch ? 0 : 2)
        .map((id) => ({ id, ...ways[id], risky: id !== 'keep', relayable: true, chosen: land(id) })),
      ...(isOpen ? [] : [{ ...DRAFT, risky: true, relayable: true, chosen: land('pull-request', undefined, true) }]),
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
