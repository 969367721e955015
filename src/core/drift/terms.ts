import { posix } from 'node:path';
import { scopeMatcher } from '../scope';
import { type Goal, splitTerms } from './goal';

/** `open`: only meaning can tell. */
export type ScopeFit = 'inside' | 'stray' | 'open';

/** Says of each written file whether it keeps to the goal's scope and non-goals. */
export function standings(goal: Goal, words: string[], exists: (path: string) => boolean): (path: string) => ScopeFit {
  const scope = splitTerms(goal.scope, exists);
  const nonGoals = splitTerms(goal.nonGoals, exists);
  const inScope = scopeMatcher(scope.paths);
  const inNonGoal = scopeMatcher(nonGoals.paths);
  const named = new Set(words.flatMap((text) => text.match(/[\w./-]*\w/g) ?? []));
  const hasFolder = (path: string, topic: string): boolean =>
    posix.dirname(path).toLowerCase().split('/').includes(topic.toLowerCase());
  return (path) => {
    // The person's later words outrank the goal.
    if (named.has(path) || (posix.extname(path) && named.has(posix.basename(path)))) return 'inside';
    if (nonGoals.paths.length > 0 && inNonGoal(path)) return 'stray';
    const isListed = (scope.paths.length > 0 || scope.topics.length === 0) && inScope(path);
    if (!isListed && scope.topics.length === 0) return 'stray';
    const isOnTopic = isListed || scope.topics.some((topic) => hasFolder(path, topic));
    if (nonGoals.topics.some((topic) => hasFolder(path, topic)))
      return isOnTopic && goal.scope.length > 0 ? 'open' : 'stray';
    return isOnTopic && nonGoals.topics.length === 0 ? 'inside' : 'open';
  };
}
