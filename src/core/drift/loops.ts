import { inert } from '../text';

export const LOOP_FAILURES = 5;

/** A tool call that has ended. */
export interface Action {
  label: string;
  failed: boolean;
  output: string;
}

export interface Loop {
  label: string;
  failure: string;
  count: number;
}

/** Their failure is an answer: nothing found, or not ready yet. */
const ASKING =
  /(?:^|[;&|]\s*)(?:sleep\s|gh (?:pr checks|run (?:view|watch))\b)|(?:^|[;&|]\s*)(?:grep|rg|diff|cmp|test|pgrep|git (?:grep|diff))\s[^;&|]*$/;

/** What differs between two runs of the same failure: times, durations, addresses, process ids, temporary names. */
const NOISE =
  /\d{4}-\d\d-\d\d[T ][\d:._-]+Z?|\d+:\d\d:\d\d(?:\.\d+)?|\d+(?:\.\d+)? ?(?:[mµn]?s|sec(?:onds)?)\b|duration_ms:? [\d.]+|0x[\da-f]{6,}|\b(?:pid|node|seed)[ :=]+\d+|\/(?:tmp|var\/folders)\/\S+/gi;
const COMPARED_CHARACTERS = 1500;

/** Counts how often each action has failed in the same way, since it last did anything else. */
export class Loops {
  private readonly streaks = new Map<string, Loop>();

  /** The loop that this action is part of, if it is one by now. */
  add({ label: given, failed, output }: Action): Loop | undefined {
    const label = actionName(given);
    const earlier = this.streaks.get(label);
    this.streaks.delete(label);
    if (!failed || ASKING.test(label)) return undefined;
    // The start of a tail is cut at a place that moves with the noise.
    const failure = inert(output).replace(NOISE, '#').replace(/\s+/g, ' ').trim().slice(-COMPARED_CHARACTERS);
    const loop = { label, failure, count: earlier?.failure === failure ? earlier.count + 1 : 1 };
    this.streaks.set(label, loop);
    return loop.count >= LOOP_FAILURES ? loop : undefined;
  }

  /** The newest loop that has not been broken. */
  get latest(): Loop | undefined {
    return [...this.streaks.values()].findLast(({ count }) => count >= LOOP_FAILURES);
  }
}

/** The newest loop of any action, or of the one with this name. */
export function loopIn(turns: { actions: Action[] }[], name?: string): Loop | undefined {
  const loops = new Loops();
  for (const action of turns.flatMap(({ actions }) => actions))
    if (name === undefined || actionName(action.label) === name) loops.add(action);
  return loops.latest;
}

export function actionName(label: string): string {
  return label.replace(/\s+/g, ' ').trim();
}
