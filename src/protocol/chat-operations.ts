import * as z from 'zod';
import { clis } from '../core/candidate';
import { lenientReportSchema } from '../core/report';
import type { AnsweredDecisionView, DecisionView, TaskView } from '../core/views';
import { operation } from './operation';

/** All that a lead chat needs to know now, whoever started the work. */
export interface Pending {
  decisions: (DecisionView & {
    /** The options that only the person can choose, and not through a chat. */ notRelayable: string[] | 'all';
  })[];
  tasks: (Pick<
    TaskView,
    'id' | 'goal' | 'phase' | 'commit' | 'summary' | 'gate' | 'notes' | 'pullRequest' | 'pullRequestStatus'
  > & {
    /** This chat is woken for it. */
    yours: boolean;
    seats: { id: string; candidate: string; status: string }[];
  })[];
}

const nothing = z.strictObject({});

export const chatOperations = {
  hook: operation<object | null>()(
    "Tell of a chat's hook, and get what the hook should print. It is no tool of the model's.",
    ['chat'],
    z.strictObject({ cli: z.enum(clis), payload: z.unknown() }),
  ),
  lead: operation<string>()(
    'Make this chat the read-only lead of Pair Watch seats, and learn how to lead. Only when the person asks for it.',
    ['chat'],
    z.strictObject({ request: z.string().default('').describe("The person's words, with any options, as typed.") }),
  ),
  stopLeading: operation<string>()(
    'Stop leading, so that this chat may edit again. The seats go on. Only when the person asks, or all is done.',
    ['chat'],
    nothing,
  ),
  pending: operation<Pending>()(
    'For a lead chat: list every open decision, and how each task stands.',
    ['chat'],
    nothing,
  ),
  relay: operation<AnsweredDecisionView>()(
    'For a lead chat: answer a decision with words that the person typed here after it was shown.',
    ['chat'],
    z.strictObject({
      decision: z.string().describe('The id of a decision.'),
      quote: z.string().describe('A whole message, line or sentence of theirs, word for word. It becomes the answer.'),
    }),
  ),
  report: operation<string>()(
    'For a chat that was made a seat: hand in your work. Then end your turn.',
    ['chat'],
    lenientReportSchema.strip().required({ files: true }),
  ),
  ask: operation<string>()(
    'For a chat that was made a seat: ask what only the person can decide. Then end your turn.',
    ['chat'],
    z.strictObject({ question: z.string(), options: z.array(z.string()).optional() }),
  ),
  contract: operation<string>()(
    "For a chat that was made a seat: show the contract, and the person's recorded words and answers.",
    ['chat'],
    nothing,
  ),
};
