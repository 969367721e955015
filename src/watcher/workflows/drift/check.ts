import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isGenerated } from '../../../audit/code/file-kinds';
import type { Cli } from '../../../core/candidate';
import { type Goal, goalKey } from '../../../core/drift/goal';
import { type Intervention, interventions, redirected, STRAY_TURNS, textOf } from '../../../core/drift/interventions';
import { type ScopeFit, standings } from '../../../core/drift/terms';
import type { Turn } from '../../../core/drift/turns';
import type { Event } from '../../../core/events';
import type { Environment } from '../../../system/environment';
import { shortHash } from '../../../system/places';
import type { Watcher } from '../../kernel/workflow';
import { askMeaning, driftModels } from './meaning';
import { type Watched, watchedOf } from './state';

/** A session's goal, and what it has done under it. */
export interface Activity {
  id: string;
  task?: string;
  cli: Cli;
  root: string;
  env: Environment;
  goal?: Goal;
  /** When the goal was set. */
  since: number;
  /** What the person has said since. */
  words: string[];
  turns: Turn[];
}
export type Identity = Pick<Activity, 'id' | 'goal' | 'since'>;

const BETWEEN_QUESTIONS_MS = 120_000;
const MOST_FILES = 100;
/** "Yes" and "go on" redirect nothing, except out of a brainstorm. */
const FEWEST_CHARACTERS = 12;

function digestOf({ goal, since }: Identity): string {
  return shortHash(`${goal && goalKey(goal)} ${since}`);
}

export function watched({ state }: Watcher, activity: Identity): Watched {
  return watchedOf(state.drift, activity.id, digestOf(activity));
}

export function toldAt(watcher: Watcher, activity: Identity, { key }: { key: string }): number | undefined {
  return watched(watcher, activity).told.get(shortHash(key));
}

export function told(activity: Identity, what: Intervention | { key: string }): Event {
  const [key, text] = [shortHash(what.key), 'tag' in what ? textOf(what) : undefined];
  return { type: 'drift.told', subject: activity.id, goal: digestOf(activity), key, text };
}

/** Everything that is wrong, in order of rank. It asks no model. */
export function findings(watcher: Watcher, activity: Activity): Intervention[] {
  const { proposal, strays } = watched(watcher, activity);
  // Until new words are understood, what looks like straying may be what the person asked for.
  const inDoubt =
    driftModels(watcher.lastConfiguration, activity.cli).length > 0 && unheard(watcher, activity).length > 0;
  const goal = inDoubt ? undefined : (proposal ?? activity.goal);
  const standing = standingOf(activity, goal);
  const isStray = (path: string): boolean =>
    standing(path) === 'stray' || (standing(path) === 'open' && strays.get(path) === true);
  return [
    ...(proposal ? [redirected(proposal, activity.task)] : []),
    ...interventions({ goal, turns: activity.turns, isStray }),
  ];
}

/** What only meaning can settle: the person's new words, and files that may stray from a topic for the third turn. */
export function openQuestions(
  watcher: Watcher,
  activity: Activity,
): { newMessages: string[]; files: string[] } | undefined {
  const { proposal, strays } = watched(watcher, activity);
  const standing = standingOf(activity, proposal ?? activity.goal);
  const mayStray = (path: string): boolean => standing(path) !== 'inside' && strays.get(path) !== false;
  const suspects = activity.turns.map(({ writes }) => writes.filter(mayStray)).filter((paths) => paths.length > 0);
  const unjudged = suspects.flat().filter((path) => standing(path) === 'open' && !strays.has(path));
  const files = suspects.length >= STRAY_TURNS ? [...new Set(unjudged)].slice(-MOST_FILES) : [];
  const newMessages = unheard(watcher, activity);
  return newMessages.length + files.length > 0 ? { newMessages, files } : undefined;
}

/**
 * Puts the open questions to the model, if there are any and it was not asked a moment ago. False if it failed.
 * The job goes on after `waitMs`.
 */
export async function consult(
  watcher: Watcher,
  activity: Activity,
  { atOnce = false, waitMs }: { atOnce?: boolean; waitMs?: number } = {},
): Promise<boolean> {
  let answered = true;
  const run = async (signal: AbortSignal): Promise<void> => {
    answered = await ask(watcher, activity, atOnce, signal);
  };
  const job = { key: `meaning ${activity.id}`, title: "Asking drift watch's model", run };
  const done = watcher.runner.request(job, watcher.state.tasks.get(activity.task ?? ''));
  await (waitMs ? Promise.race([done, sleep(waitMs, undefined, { ref: false })]) : done);
  return answered;
}

async function ask(watcher: Watcher, activity: Activity, atOnce: boolean, signal: AbortSignal): Promise<boolean> {
  const { heard, proposal } = watched(watcher, activity);
  const goal = proposal ?? activity.goal;
  const open = openQuestions(watcher, activity);
  const candidates = driftModels(watcher.lastConfiguration, activity.cli);
  const tooSoon = Date.now() - (watcher.state.drift.askedAt.get(activity.id) ?? 0) < BETWEEN_QUESTIONS_MS;
  if (!goal || !open || candidates.length === 0 || (tooSoon && !atOnce)) return true;

  const question = { goal, earlierMessages: activity.words.slice(0, heard), ...open };
  const answer = await askMeaning(question, candidates, { env: activity.env, places: watcher.places, signal });
  const changed = answer?.redirected && answer.goal.statement.trim() && goalKey(answer.goal) !== goalKey(goal);
  watcher.store.record({
    type: 'drift.asked',
    subject: activity.id,
    goal: digestOf(activity),
    heard: activity.words.length,
    inside: open.files.filter((path) => !answer?.strayFiles.includes(path)),
    stray: open.files.filter((path) => answer?.strayFiles.includes(path)),
    proposal: changed && open.newMessages.length > 0 ? answer.goal : undefined,
  });
  return answer !== undefined;
}

export function unheard(watcher: Watcher, activity: Identity & Pick<Activity, 'words'>): string[] {
  const { goal, words } = activity;
  const counts = (text: string): boolean => goal?.mode === 'brainstorm' || text.trim().length >= FEWEST_CHARACTERS;
  return goal ? words.slice(watched(watcher, activity).heard).filter(counts) : [];
}

function standingOf({ root, words }: Activity, goal: Goal | undefined): (path: string) => ScopeFit {
  const standing = goal && standings(goal, words, (path) => existsSync(join(root, path)));
  const known = new Map<string, ScopeFit>();
  return (path) => {
    const found = known.get(path) ?? (!standing || isGenerated({ path, before: '' }) ? 'inside' : standing(path));
    known.set(path, found);
    return found;
  };
}
