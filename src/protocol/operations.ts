import * as z from 'zod';
import {
  type AnsweredDecisionView,
  landings,
  type Overview,
  type Receipt,
  type RoundView,
  type TaskView,
  type TimelineEntry,
} from '../core/views';
import { chatOperations } from './chat-operations';
import { driftOperations } from './drift-operations';
import { type InputOf, type OutputOf, operation } from './operation';
import { pairOperations } from './pair-operations';
import { syncOperations } from './sync-operations';

const task = z.string().describe('The id of a task.');
const seat = z.string().describe('The id of a seat, or of a task with one seat.');
const decision = z.string().describe('The id of a decision.');
const ofTask = z.strictObject({ task });

export const startInput = z.strictObject({
  goal: z.string().optional().describe('What to do. One line is enough.'),
  contract: z.string().optional().describe('The text of a TASK.md, in place of or beside the goal.'),
  contractName: z.string().optional().describe('Where that text came from, for error messages.'),
  implementer: z.string().optional().describe('CLI:MODEL(EFFORT); model and effort are optional.'),
  reviewer: z.string().optional().describe('CLI:MODEL(EFFORT) of the reviewer.'),
  checks: z.array(z.string()).optional().describe('Commands that must pass. Detected if left out.'),
  scope: z.array(z.string()).optional().describe('Globs that the work must stay within.'),
  base: z.string().optional().describe('The branch or commit to start from. The current branch if left out.'),
  branch: z.string().optional().describe("The task's branch, exactly as given. It must not exist yet."),
  issue: z
    .string()
    .optional()
    .describe('The number or URL of a GitHub issue to resolve. The goal may then be left out.'),
  from: z
    .string()
    .optional()
    .describe('A branch, or the number or URL of a pull request, whose whole change goes under the gate.'),
  plan: z.boolean().optional().describe("Nothing is written until the person approves the seat's plan."),
  attach: z.array(z.string()).optional().describe('Paths of images and files for the seat. They are not committed.'),
  folder: z.string().optional().describe("The subfolder that the seat starts in, from the repository's top."),
  includeChanges: z.boolean().optional().describe("Start from the checkout's uncommitted changes too."),
  seat: z.string().optional().describe('The name or id of a chat that the person opened, to serve as the seat.'),
  after: z.array(z.string()).optional().describe('Tasks that must land before this one starts.'),
});

export interface Started {
  task: string;
  seat: string;
  branch: string;
  worktree: string;
  /** Which checks were chosen, in a sentence. */
  checks?: string;
  notes: string[];
}

export interface TrashFolder {
  path: string;
  bytes: number;
  /** The files and folders at its top. */
  names: string[];
}

export interface Sent {
  message: string;
  state: 'delivered' | 'queued' | 'unconfirmed';
}

/** Everything that a client can ask of the watcher. CLI commands, MCP tools and editor commands are views of this. */
export const operations = {
  ...chatOperations,
  ...driftOperations,
  ...syncOperations,
  ...pairOperations,
  status: operation<Overview>()('Show tasks, seats and open decisions.', ['user', 'chat'], z.strictObject({})),
  start: operation<Started>()('Start a task in its own worktree, with a seat.', ['user', 'chat'], startInput),
  send: operation<Sent>()(
    'Send a message to a seat. This reopens a finished task.',
    ['user', 'chat'],
    z.strictObject({ seat, text: z.string() }),
  ),
  answer: operation<AnsweredDecisionView>()(
    'Answer a decision. If it was already answered, nothing changes and the first answer is returned.',
    ['user'],
    z.strictObject({
      decision,
      choice: z.string().optional().describe('The id of one of its choices.'),
      text: z
        .string()
        .default('')
        .describe(
          'With a choice, the words that go with it. Otherwise an option, its number, options joined by ", ", or free text.',
        ),
    }),
  ),
  defer: operation<null>()('Put a decision off until later.', ['user'], z.strictObject({ decision })),
  history: operation<AnsweredDecisionView[]>()(
    'List closed decisions, newest first.',
    ['user', 'chat'],
    z.strictObject({ limit: z.number().int().positive().default(50) }),
  ),
  interrupt: operation<null>()("Stop a seat's current turn.", ['user', 'chat'], z.strictObject({ seat })),
  hold: operation<null>()(
    'Keep automatic messages from a seat while you steer it, or let them through again.',
    ['user'],
    z.strictObject({ seat, held: z.boolean() }),
  ),
  resume: operation<{ resumed: string[] }>()(
    'Start exited seats again, each in its own conversation.',
    ['user', 'chat'],
    z.strictObject({ seat: seat.optional() }),
  ),
  verify: operation<TaskView>()('Verify the worktree as it is now. Returns once begun.', ['user', 'chat'], ofTask),
  cancel: operation<TaskView>()("Cancel a task's running verification, landing or loop.", ['user', 'chat'], ofTask),
  override: operation<TaskView>()(
    'Commit the last verified tree although the gate is shut. The reason goes on the record.',
    ['user'],
    z.strictObject({ task, reason: z.string() }),
  ),
  update: operation<{ updated: boolean; conflicts: string[]; decision?: string }>()(
    "Merge a moved base into a task's worktree. The seat resolves conflicts.",
    ['user', 'chat'],
    ofTask,
  ),
  land: operation<TaskView>()(
    'Land a committed task. Returns when it is done.',
    ['user'],
    z.strictObject({
      task,
      how: z.enum(landings).default('merge'),
      verifiedOnly: z.boolean().optional().describe('Land the verified commit although the worktree has later work.'),
      draft: z.boolean().optional().describe('Open the pull request as a draft.'),
      onto: z.string().optional().describe("A branch to replace the task's base."),
    }),
  ),
  comments: operation<{ comments: number }>()(
    "Send the review comments on a task's pull request to its seat.",
    ['user', 'chat'],
    ofTask,
  ),
  retire: operation<TaskView>()(
    "End a task's seats and remove its worktree. Its content is saved first.",
    ['user', 'chat'],
    ofTask,
  ),
  restore: operation<TaskView>()(
    'Bring back a retired task, with its files and conversation.',
    ['user', 'chat'],
    ofTask,
  ),
  trash: operation<TrashFolder[]>()(
    'List what the trash holds, of one task or of all, or delete that for good.',
    ['user'],
    z.strictObject({ task: task.optional(), empty: z.boolean().default(false) }),
  ),
  audit: operation<RoundView>()(
    'Show how a report held up: claims, findings, checks and review.',
    ['user', 'chat'],
    z.strictObject({ task, round: z.number().int().positive().optional() }),
  ),
  diff: operation<{ base: string; tree: string; paths: string[] }>()(
    "Snapshot a task's worktree as it is now, and list what differs from its last commit.",
    ['user', 'chat'],
    ofTask,
  ),
  app: operation<{ command?: string; cwd: string; env: Record<string, string> }>()(
    "Give the command, folder and variables that run the app in a task's worktree.",
    ['user'],
    ofTask,
  ),
  log: operation<{ timeline: TimelineEntry[]; receipts: Receipt[] }>()(
    'Show what happened, and the receipt of each commit.',
    ['user', 'chat'],
    z.strictObject({ task: task.optional() }),
  ),
};

export type OperationName = keyof typeof operations;
export type Input<Name extends OperationName> = InputOf<(typeof operations)[Name]>;
export type Output<Name extends OperationName> = OutputOf<(typeof operations)[Name]>;
