import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isGenerated } from '../../audit/code/file-kinds';
import type { Cli } from '../../core/candidate';
import { type Goal, goalKey } from '../../core/drift/goal';
import { type Intervention, interventions, redirected, STRAY_TURNS, textOf } from '../../core/drift/interventions';
import { type Standing, standings } from '../../core/drift/terms';
import type { Turn } from '../../core/drift/turns';
import type { Event } from '../../core/events';
import { type Watched, watchedOf } from '../../core/state/drift';
import type { Environment } from '../../system/environment';
import { shortHash } from '../../system/places';
import type { Watcher } from '../watcher';
import { askMeaning, driftModels } from './meaning';

/** A seat or a chat, as drift watch sees it. */
export interface Subject {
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
export type Identity = Pick<Subject, 'id' | 'goal' | 'since'>;

const BETWEEN_QUESTIONS_MS = 120_000;
const MOST_FILES = 100;
/** "Yes" and "go on" redirect nothing, except out of a brainstorm. */
const FEWEST_CHARACTERS = 12;

const asking = new Map<string, Promise<void>>();

function digestOf({ goal, since }: Identity): string {
  return shortHash(`${goal && goalKey(goal)} ${since}`);
}

export function watched({ state }: Watcher, subject: Identity): Watched {
  return watchedOf(state.drift, subject.id, digestOf(subject));
}

export function toldAt(watcher: Watcher, subject: Identity, { key }: { key: string }): number | undefined {
  return watched(watcher, subject).told.get(shortHash(key));
}

export function told(subject: Identity, what: Intervention | { key: string }): Event {
  const [key, text] = [shortHash(what.key), 'tag' in what ? textOf(what) : undefined];
  return { type: 'drift.told', subject: subject.id, goal: digestOf(subject), key, text };
}

/** Everything that is wrong, in order of rank. It asks no model. */
export function findings(watcher: Watcher, subject: Subject): Intervention[] {
  const { proposal, strays } = watched(watcher, subject);
  // Until new words are understood, what looks like straying may be what the person asked for.
  const inDoubt =
    driftModels(watcher.lastConfiguration, subject.cli).length > 0 && unheard(watcher, subject).length > 0;
  const goal = inDoubt ? undefined : (proposal ?? subject.goal);
  const standing = standingOf(subject, goal);
  const isStray = (path: string): boolean =>
    standing(path) === 'stray' || (standing(path) === 'open' && strays.get(path) === true);
  return [
    ...(proposal ? [redirected(proposal, subject.task)] : []),
    ...interventions({ goal, turns: subject.turns, isStray }),
  ];
}

/** What only meaning can settle: the person's new words, and files that may stray from a topic for the third turn. */
export function openQuestions(
  watcher: Watcher,
  subject: Subject,
): { newMessages: string[]; files: string[] } | undefined {
  const { proposal, strays } = watched(watcher, subject);
  const standing = standingOf(subject, proposal ?? subject.goal);
  const mayStray = (path: string): boolean => standing(path) !== 'inside' && strays.get(path) !== false;
  const suspects = subject.turns.map(({ writes }) => writes.filter(mayStray)).filter((paths) => paths.length > 0);
  const unjudged = suspects.flat().filter((path) => standing(path) === 'open' && !strays.has(path));
  const files = suspects.length >= STRAY_TURNS ? [...new Set(unjudged)].slice(-MOST_FILES) : [];
  const newMessages = unheard(watcher, subject);
  return newMessages.length + files.length > 0 ? { newMessages, files } : undefined;
}

/** Puts the open questions to the model, if there are any and it was not asked a moment ago. False if it failed. */
export async function consult(watcher: Watcher, subject: Subject, { atOnce = false } = {}): Promise<boolean> {
  while (asking.has(subject.id)) await asking.get(subject.id);
  const { heard, proposal } = watched(watcher, subject);
  const goal = proposal ?? subject.goal;
  const open = openQuestions(watcher, subject);
  const candidates = driftModels(watcher.lastConfiguration, subject.cli);
  const tooSoon = Date.now() - (watcher.state.drift.askedAt.get(subject.id) ?? 0) < BETWEEN_QUESTIONS_MS;
  if (!goal || !open || candidates.length === 0 || (tooSoon && !atOnce)) return true;

  const question = { goal, earlierMessages: subject.words.slice(0, heard), ...open };
  const answered = askMeaning(question, candidates, { env: subject.env, places: watcher.places }).catch(
    () => undefined,
  );
  const recorded = answered.then((answer) => {
    asking.delete(subject.id);
    const changed = answer?.redirected && answer.goal.statement.trim() && goalKey(answer.goal) !== goalKey(goal);
    watcher.store.record({
      type: 'drift.asked',
      subject: subject.id,
      goal: digestOf(subject),
      heard: subject.words.length,
      inside: open.files.filter((path) => !answer?.strayFiles.includes(path)),
      stray: open.files.filter((path) => answer?.strayFiles.includes(path)),
      proposal: changed && open.newMessages.length > 0 ? answer.goal : undefined,
    });
  });
  asking.set(subject.id, recorded);
  await recorded;
  return (await answered) !== undefined;
}

export function unheard(watcher: Watcher, subject: Identity & Pick<Subject, 'words'>): string[] {
  const { goal, words } = subject;
  const counts = (text: string): boolean => goal?.mode === 'brainstorm' || text.trim().length >= FEWEST_CHARACTERS;
  return goal ? words.slice(watched(watcher, subject).heard).filter(counts) : [];
}

function standingOf({ root, words }: Subject, goal: Goal | undefined): (path: string) => Standing {
  const standing = goal && standings(goal, words, (path) => existsSync(join(root, path)));
  const known = new Map<string, Standing>();
  return (path) => {
    const found = known.get(path) ?? (!standing || isGenerated({ path, before: '' }) ? 'inside' : standing(path));
    known.set(path, found);
    return found;
  };
}
