import * as z from 'zod';
import { onlyReads } from '../../../audit/shell/readers';
import type { Event } from '../../../core/events';
import { isHeldReadOnly, seatTitle } from '../../../core/progress';
import type { Seat, Task } from '../../../core/state';
import { isBareRefusal } from '../../kernel/answers/read-answer';
import { message } from '../../kernel/sessions/message';
import { seatTool } from '../../kernel/sessions/tool';
import type { Ask, Workflow } from '../../kernel/workflow';
import { takeEdits } from '../../tasks/contract-edits';
import { planApproved, proposePlan } from '../../tasks/plan';

const NOT_APPROVED =
  'No plan is approved yet, so you may only read. Offer one with `plan`. The person approves it in Decisions, and you will be told when they have; no other message is an approval.';

const planInput = z.object({
  plan: z
    .string()
    .trim()
    .min(1)
    .describe('The whole plan in Markdown: what you will change, and how you will test it.'),
});

/** Puts a seat's plan to the person, and keeps the seat from writing until they have approved one. */
export const planWorkflow: Workflow = {
  tools: [
    {
      ...seatTool(
        'plan',
        'Show the person a plan, when they have asked to see one first. Then end your turn: you can change nothing until they approve it.',
        planInput,
        (watcher, seat, { plan }, id) => proposePlan(watcher, seat, plan, id),
      ),
      offeredTo: ({ pacedBy, unattended }) => !pacedBy && !unattended,
    },
  ],

  beforePrompt: ({ state }, { seat }) =>
    seat && state.tasks.get(seat.task)?.planning ? `[Pair Watch] ${NOT_APPROVED}` : undefined,

  beforeTool({ state }, { seat }, { kind, label }) {
    const task = seat && state.tasks.get(seat.task);
    if (!task?.planning) return undefined;
    // Where the sandbox holds the worktree, any command may try.
    if (kind === 'shell' && ((isHeldReadOnly(task) && seat?.confined) || onlyReads(label, () => false)))
      return undefined;
    return NOT_APPROVED;
  },

  *next(task, state) {
    const proposal = task.planning?.proposal;
    const seat = state.seats.get(proposal?.seat ?? '');
    if (task.life === 'open' && proposal && seat) yield planAsk(task, seat, proposal.id, proposal.plan);
  },
};

function planAsk(task: Task, seat: Seat, id: string, plan: string): Ask {
  const of = { task: task.id, seat: seat.id };
  return {
    key: `plan ${seat.id} ${id}`,
    kind: 'plan',
    seat: seat.id,
    question: `Go ahead with this plan of ${seatTitle(seat)}?`,
    detail: plan,
    options: [
      {
        id: 'approve',
        label: 'Approve',
        does: 'Work begins, and is reviewed against it.',
        words: 'optional',
        says: 'yes',
        risky: true,
        relayable: true,
        chosen({ by, words, watcher }) {
          takeEdits(watcher, task);
          // A CLI's sandbox is fixed at its launch.
          const unlock = isHeldReadOnly(task) && !seat.chat && seat.process !== 'gone';
          const amended = words && `, with this amendment:\n\n${words}\n\n`;
          const text = `The person approved your plan${amended || '. '}It is now part of the contract, and the review will hold your work to it. You can write now: carry it out, then call \`report\`.`;
          return [
            ...planApproved(task, plan, by, words),
            ...(unlock ? [{ type: 'seat.restarted', ...of } satisfies Event] : []),
            message(seat, 'answer', text),
          ];
        },
      },
      {
        id: 'refuse',
        label: 'Keep planning',
        does: 'The seat brings a new plan.',
        words: 'optional',
        says: 'no',
        relayable: true,
        chosen({ words }) {
          const why = words && !isBareRefusal(words) ? ` They write:\n\n${words}\n\n` : ' ';
          const text = `The person has not approved your plan.${why}Bring a new one, or call \`ask\`.`;
          return [{ type: 'plan.refused', task: task.id }, message(seat, 'answer', text)];
        },
      },
    ],
  };
}
