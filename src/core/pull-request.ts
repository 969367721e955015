import type { Task } from './state/types';
import type { PullRequestView } from './views';

/** One that has not been looked at since the push is taken to be open. */
export function hasOpenPullRequest({ pullRequest }: Task): boolean {
  return pullRequest !== undefined && (pullRequest.seen?.state ?? 'open') === 'open';
}

/** The task has a commit that its pull request lacks. */
export function hasUnpushedWork({ commit, pullRequest }: Task): boolean {
  return commit !== undefined && commit !== pullRequest?.pushed && commit !== pullRequest?.seen?.head;
}

/** What the merge of a pull request with the task's newest commit put on the forge's base. */
export function mergedAs({ commit, landings }: Task): string | undefined {
  return landings.find((each) => each.commit === commit && each.mergedAs)?.mergedAs;
}

export function pullRequestView(task: Task): PullRequestView | undefined {
  if (!task.pullRequest) return undefined;
  const { seen, ci, review } = task.pullRequest;
  const isOpen = hasOpenPullRequest(task);
  const checked = isOpen && seen?.standing !== 'behind' && ci?.commit === seen?.head ? ci : undefined;
  return {
    state: seen?.state ?? 'open',
    draft: seen?.draft ?? false,
    ci: checked?.state,
    failing: checked?.failing ?? [],
    review: isOpen ? review?.verdict : undefined,
    conflicts: seen?.conflictsWith !== undefined,
    unpushed: hasUnpushedWork(task),
  };
}

/** Such as "open", "CI failed: test" and "approved". Others chose the checks' names. */
export function describePullRequest({
  state,
  draft,
  ci,
  failing,
  review,
  conflicts,
  unpushed,
}: PullRequestView): string[] {
  const results = {
    pending: 'is running',
    passed: 'passed',
    failed: `failed: ${failing.join(', ')}`,
    stopped: 'did not finish',
  };
  return [
    draft && state === 'open' ? 'draft' : state,
    unpushed && 'lacks the newest commit',
    ci && `CI ${results[ci]}`,
    review?.replace('-', ' '),
    conflicts && 'conflicts with its base',
  ].filter((fact) => typeof fact === 'string');
}
