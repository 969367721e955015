import * as z from 'zod';
import { describeContract } from '../../../core/contract';
import { limits } from '../../../core/limits';
import { materialOf } from '../../../core/material';
import { phaseOf } from '../../../core/progress';
import { answerDecision, findDecision } from '../../kernel/answers/answer';
import { readAnswer } from '../../kernel/answers/read-answer';
import { closedDecisionView } from '../../kernel/overview';
import { seatTool } from '../../kernel/sessions/tool';
import type { Workflow } from '../../kernel/workflow';
import { describeChatWords } from '../../tasks/brief';
import { notifyOfDecisions } from './notify';
import { promptEffects } from './prompts';

const askInput = z.object({
  question: z
    .string()
    .trim()
    .min(1)
    .max(limits.contractBytes)
    .describe('The question, with the context needed to answer it.'),
  options: z.array(z.string().trim().min(1)).optional().describe('Likely answers. The person may give another.'),
});

/** Carries the seats' questions to the person, and the answers back. */
export const decisionsWorkflow: Workflow = {
  start: notifyOfDecisions,

  *next(task) {
    if (task.life !== 'open') return;
    for (const seat of task.seats) for (const prompt of seat.prompts.values()) yield* promptEffects(task, seat, prompt);
  },

  tools: [
    seatTool(
      'ask',
      'Ask the person a question that only they can decide. Then end your turn: the answer arrives as a message.',
      askInput,
      (watcher, seat, { question, options = [] }, id) => {
        const questions = [{ question, options: [...new Set(options)], freeText: true }];
        const isOpen = [...seat.prompts.values()].some((prompt) => prompt.questions[0]?.question === question);
        if (isOpen) watcher.store.record({ type: 'seat.excused', task: seat.task, seat: seat.id });
        else if (!seat.seen.has(id))
          watcher.store.record({ type: 'prompt.opened', task: seat.task, seat: seat.id, id, kind: 'ask', questions });
        return 'The person has your question. End your turn; the answer will arrive as a message.';
      },
    ),
    seatTool(
      'status',
      "Show the task's contract and state, and the words and answers that the person is on record as giving.",
      z.object({}),
      (watcher, seat) => {
        const task = watcher.task(seat.task);
        return JSON.stringify({
          phase: phaseOf(task),
          contract: describeContract(task.contract),
          personSaid: task.personWords.map(({ text }) => text),
          othersSaid: [...materialOf(task), ...task.chatWords.map(describeChatWords)],
          awaitsApprovalOfPlan: task.planning && true,
          personAnswered: task.answers,
          unanswered: [...task.openDecisions.values()].map(({ question }) => question.question),
          lastFindings: task.rounds.at(-1)?.judgement?.findings || undefined,
          commit: task.commit,
        });
      },
    ),
  ],

  handlers: {
    answer: (watcher, { decision, choice, text }, { name }) =>
      answerDecision(watcher, findDecision(watcher, decision), name, (ask) => readAnswer(ask, text, choice)),
    defer(watcher, { decision }) {
      const { id, task, closed } = findDecision(watcher, decision);
      if (!closed) watcher.store.record({ type: 'decision.deferred', task, id });
      return null;
    },
    history: ({ state }, { limit }) =>
      [...state.decisions.values()]
        .flatMap((decision) => closedDecisionView(decision) ?? [])
        .sort((a, b) => b.closedAt - a.closedAt)
        .slice(0, limit),
  },
};
