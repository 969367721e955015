import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Chat } from '../../../agents/chat';
import { readTranscript } from '../../../agents/transcript';
import { type Goal, type GoalVersion, goalKey, goalOf, unsaidChange } from '../../../core/drift/goal';
import { amendGoalFile, GOAL_FILE } from '../../../core/drift/goal-file';
import { PairWatchError } from '../../../core/errors';
import { limits } from '../../../core/limits';
import type { Task } from '../../../core/state';
import { oneLine } from '../../../core/text';
import type { GoalView } from '../../../protocol/drift-operations';
import { readIfPresent } from '../../../system/configuration';
import { realTarget } from '../../../system/files';
import { onceRecorded } from '../../kernel/sessions/record-lag';
import type { ChatPrompt } from '../../kernel/sessions/session';
import type { Caller, Handlers, Watcher } from '../../kernel/workflow';
import { amendment, takeEdits } from '../../tasks/contract-edits';
import { contractFile } from '../../tasks/contract-file';
import { goalsIn } from './goal-file';
import { firstVersion } from './state';

const FEWEST_QUOTED_WORDS = 3;

function goalsOf({ state }: Watcher, task: Task): GoalVersion[] {
  return state.drift.goals.get(task.id)?.versions ?? [firstVersion(task, goalOf(task.contract))];
}

/** The task that is named, or the one in whose worktree the caller is. */
export function taskMeant(watcher: Watcher, id: string | undefined, { checkout }: Caller): Task | undefined {
  if (id !== undefined) return watcher.task(id);
  return [...watcher.state.tasks.values()].find(
    ({ life, worktree }) => life === 'open' && realTarget(worktree) === checkout,
  );
}

export const showGoal: Handlers['goal_show'] = (watcher, { task: id }, caller): GoalView => {
  const task = taskMeant(watcher, id, caller);
  if (task?.life === 'open') takeEdits(watcher, task);
  const versions = task ? goalsOf(watcher, task) : goalsIn(caller.checkout);
  const file = task ? contractFile(watcher.repository, task) : join(caller.checkout, GOAL_FILE);
  return { task: task?.id, file, current: versions.at(-1) ?? null, history: versions.slice(0, -1) };
};

export const setGoal: Handlers['goal_set'] = async (watcher, input, caller) => {
  const { task: id, file, current: was } = await showGoal(watcher, input, caller);
  const terms = (given: string[] | undefined): string[] | undefined =>
    given?.map((term) => term.trim()).filter(Boolean);
  const goal: Goal = {
    statement: input.statement?.trim() ?? was?.statement ?? '',
    mode: input.mode ?? was?.mode ?? 'implement',
    scope: terms(input.scope) ?? was?.scope ?? [],
    nonGoals: terms(input.nonGoals) ?? was?.nonGoals ?? [],
  };
  if (!goal.statement) throw new PairWatchError('input', 'The goal has no statement.', 'Say what the work is for.');
  if (Buffer.byteLength(goalKey(goal)) > limits.contractBytes)
    throw new PairWatchError('input', `The goal is longer than ${limits.contractBytes} bytes.`, 'Shorten it.');
  if (was && goalKey(was) === goalKey(goal)) return showGoal(watcher, input, caller);
  const said = caller.role === 'user' ? undefined : await quoted(watcher, caller, input.quote, was?.at);
  const reason = said
    ? `The person wrote in a chat: ${oneLine(said, 1000)}`
    : input.reason?.trim() || 'Set by the person';
  // The gate holds the work to a task's goal, so words about something else must not be enough to loosen it.
  const unsaid = id && was && said && unsaidChange(was, goal, said);
  if (unsaid) {
    throw new PairWatchError(
      'refused',
      `Only a person amends a task, and their words do not give this ${unsaid}.`,
      `Ask them to spell it out, or to run pair-watch goal set --task ${id}.`,
    );
  }

  if (id) {
    const task = watcher.openTask(id);
    const broken = task.notes.get('contract');
    if (broken) throw new PairWatchError('input', broken, 'Then set the goal again.');
    const { statement, ...rest } = goal;
    const by = caller.role === 'user' ? caller.name : 'user, quoted by a chat';
    watcher.store.record(...amendment(task, { ...task.contract, ...rest, goal: statement }, by, reason));
  } else {
    const version = { ...goal, authorizedBy: 'user', reason, session: caller.chat?.session, at: Date.now() };
    const text = amendGoalFile(readIfPresent(file) ?? '', file, version);
    // A link in the checkout must not steer this unconfined write elsewhere.
    if (realTarget(file) !== file)
      throw new PairWatchError('refused', `${file} lies behind a link.`, 'Edit it by hand.');
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, text);
  }
  return showGoal(watcher, input, caller);
};

/** The whole message in which a human typed these words. Words from before the present goal cannot amend it. */
async function quoted(watcher: Watcher, { chat, env }: Caller, quote: string | undefined, since = 0): Promise<string> {
  // Codex records a skill's name with its arguments.
  const plain = (text: string): string =>
    text
      .replace(/^\$\S+/, '')
      .replace(/\s+/g, ' ')
      .trim();
  const wanted = plain(quote ?? '');
  const matches = (text: string): boolean =>
    plain(text) === wanted || (wanted.split(' ').length >= FEWEST_QUOTED_WORDS && plain(text).includes(wanted));
  const inRecord = async ({ transcript }: Chat): Promise<string | undefined> => {
    const facts = await readTranscript(transcript, env).catch(() => undefined);
    return facts?.humanWords.findLast(({ text, time = since }) => time >= since && matches(text))?.text;
  };
  const isIn = ({ text, at }: ChatPrompt): boolean => at >= since && plain(text).includes(wanted);
  const said = chat && wanted && (await onceRecorded(watcher, chat, isIn, () => inRecord(chat)));
  if (said) return said;
  throw new PairWatchError(
    'refused',
    "Only a person amends a goal, and this chat's record does not show them saying that since it was last set.",
    'Give their exact words as the quote, or ask them to run pair-watch goal set.',
  );
}
