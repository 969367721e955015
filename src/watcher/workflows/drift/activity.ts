import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { mergeFacts, readTranscript } from '../../../agents/transcript';
import { goalOf } from '../../../core/drift/goal';
import { Loops } from '../../../core/drift/loops';
import { lastTurns } from '../../../core/drift/turns';
import { baseOf } from '../../../core/progress';
import type { Seat } from '../../../core/state';
import type { TranscriptFacts } from '../../../core/transcript';
import { withoutMarkers } from '../../../system/environment';
import { realTarget } from '../../../system/files';
import { isWithin } from '../../../system/sandbox/mounts';
import type { Session } from '../../kernel/sessions/session';
import type { Watcher } from '../../kernel/workflow';
import { changedSince } from '../../tasks/changes';
import type { Activity } from './check';
import { currentGoal } from './goal-file';

/** What a session has lately done that its transcript does not show. A restart forgets it, which can only delay a warning. */
class Recent {
  turnEnds: number[] = [];
  readonly loops = new Loops();
  /** The action of the loop that was last pointed out. */
  looping?: string;
  /** How often each action was begun since one of its results was counted. */
  readonly begun = new Map<string, number>();
  /** The ids of the calls that we refused in this turn. */
  readonly refused = new Set<string>();
}

const recents = (): Map<string, Recent> => new Map();

export function recentOf(watcher: Watcher, { id }: Session): Recent {
  const recent = watcher.memory(recents).get(id) ?? new Recent();
  watcher.memory(recents).set(id, recent);
  return recent;
}

/** A session's goal, with no turns, which cost a read. Throws if a checkout's goal file cannot be read. */
export function outline(watcher: Watcher, session: Session): Activity {
  const { seat, cli, env, checkout = '' } = session;
  if (!seat) {
    const found = currentGoal(checkout);
    const goal = found && {
      statement: found.statement,
      mode: found.mode,
      scope: found.scope,
      nonGoals: found.nonGoals,
    };
    return {
      id: session.transcript,
      cli,
      root: checkout,
      env: withoutMarkers(env),
      goal,
      since: found?.at ?? 0,
      words: [],
      turns: [],
    };
  }
  const task = watcher.task(seat.task);
  const amended = watcher.state.drift.goals.get(task.id);
  const since = amended?.versions.at(-1)?.at ?? task.createdAt;
  const words = task.directions.slice(amended?.wordsBefore);
  return {
    id: seat.id,
    task: task.id,
    cli,
    root: task.worktree,
    env,
    goal: goalOf(task.contract),
    since,
    words,
    turns: [],
  };
}

/**
 * The session's turns since its goal was set, or since `from`. Throws if its transcript cannot be read. A goal newer
 * than all of a chat counts only with `hindsight`.
 */
export async function readActivity(
  watcher: Watcher,
  session: Session,
  { from, hindsight }: { from?: number; hindsight?: boolean } = {},
): Promise<Activity> {
  const { seat, transcript, env } = session;
  const activity = outline(watcher, session);
  const files = seat?.transcripts.filter((file) => existsSync(file) || (seat.hasHistory && file === transcript)) ?? [
    transcript,
  ];
  if (files.length === 0) return activity;
  const facts = mergeFacts(await Promise.all(files.map((file) => readTranscript(file, env))));
  const { cli, cwd = activity.root, commands, humanWords } = facts;
  // A transcript from another machine names folders that are not here.
  const isLocal = seat !== undefined || isWithin(realTarget(cwd), activity.root);
  const edits = isLocal ? withRealPaths(facts.edits) : facts.edits;
  if (seat) return withSeatTurns(watcher, session, seat, activity, { ...facts, edits }, from ?? activity.since);
  const isOlder = hindsight && [...commands, ...edits, ...humanWords].every(({ time = 0 }) => time < activity.since);
  const since = isOlder ? 0 : activity.since;
  const root = isLocal ? activity.root : cwd;
  const words = humanWords.filter(({ time = since }) => time >= since).map(({ text }) => text);
  return { ...activity, cli, root, words, turns: lastTurns({ ...facts, edits, breaks: humanWords }, root, since) };
}

/** Only files that still differ count as written, so that undoing a stray change is no further offence. */
async function withSeatTurns(
  watcher: Watcher,
  session: Session,
  seat: Seat,
  activity: Activity,
  facts: TranscriptFacts,
  since: number,
): Promise<Activity> {
  const task = watcher.openTask(seat.task);
  const live = watcher.live(task);
  const root = realTarget(task.worktree);
  await live.writesSeen?.();
  const place = (time: number) => ({ file: '', line: 0, time });
  // Edit sync sees writes through the shell too, but cannot tell two seats apart.
  const seen = task.seats.length === 1 ? (live.agentWrites ?? []) : [];
  const edits = [...facts.edits, ...seen.map(({ path, time }) => ({ ...place(time), path: join(root, path) }))];
  const breaks = recentOf(watcher, session)
    .turnEnds.slice(0, seat.turn ? undefined : -1)
    .map(place);
  const turns = lastTurns({ ...facts, edits, breaks }, root, since);
  if (turns.every(({ writes }) => writes.length === 0)) return { ...activity, turns };
  const changed = new Set(await changedSince(watcher.repo(task), task, baseOf(task)));
  return {
    ...activity,
    turns: turns.map((turn) => ({ ...turn, writes: turn.writes.filter((path) => changed.has(path)) })),
  };
}

/** A long session edits the same few files again and again, so each is looked up once. */
function withRealPaths(edits: TranscriptFacts['edits']): TranscriptFacts['edits'] {
  const paths = new Set(edits.map(({ path }) => path));
  const real = new Map([...paths].map((path) => [path, realTarget(path)]));
  return edits.map((edit) => ({ ...edit, path: real.get(edit.path) ?? edit.path }));
}
