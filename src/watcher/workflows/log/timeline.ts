import type { Event } from '../../../core/events';
import type { SeatNamer, StatePart, Tellers } from '../../../core/state';
import { oneLine } from '../../../core/text';

/** Events left out here are bookkeeping. */
const tellers: Tellers = {
  'task.created': ({ by, contract }) => `Started from the ${by}: ${contract.goal}`,
  'task.setup-ended': ({ failure }) => failure?.message,
  'task.launch-failed': ({ error }) => `The launch failed: ${error.message}`,
  'contract.amended': ({ by, reason }) => `Contract amended (${by}): ${reason}`,
  'person.said': ({ by, text }) => `You said (${by}): ${text}`,
  'plan.proposed': ({ seat, plan }, name) => `${name(seat)} proposed: ${plan}`,
  'person.edited': ({ paths }) => `You edited ${paths.join(', ')}`,
  'seat.launched': ({ seat, confined }, name) => `${name(seat)} launched${confined ? '' : ', not confined'}`,
  'seat.turn-ended': ({ seat, failure }, name) => failure && `${name(seat)} got an error: ${failure.message}`,
  'seat.switched': ({ seat, reason }, name) => `${name(seat)} moves to its next model: ${reason}`,
  'seat.stalled': ({ seat }, name) => `${name(seat)} is silent`,
  'seat.exited': ({ seat, reason }, name) => `${name(seat)} exited: ${reason}`,
  'message.queued': ({ seat, kind }, name) =>
    ['brief', 'findings', 'reminder'].includes(kind) && `Queued the ${kind} for ${name(seat)}`,
  'decision.opened': ({ id, question }) => `Asked ${id}: ${question.question}`,
  'decision.answered': ({ id, by, answer }) => `Answered ${id} (${by}): ${answer}`,
  'report.received': ({ seat, report }, name) => (seat ? `${name(seat)} reported: ${report.summary}` : report.summary),
  'round.judged': ({ round, judgement: { audit, checks, review } }) =>
    `Round ${round}: audit ${audit}, checks ${checks}, review ${review}`,
  'round.outdated': ({ round }) => `Round ${round} is stale: the worktree changed after the report`,
  'round.closed': ({ round, why }) =>
    why !== 'returned' &&
    `Round ${round} ${why === 'answered' ? 'ended with an answer and no change' : 'was cancelled'}`,
  'gate.overridden': ({ by, reason }) => `Gate overridden (${by}): ${reason}`,
  'commit.rejected': () => 'The commit-msg hook refused the message',
  'commit.made': ({ commit }) => `Committed ${commit.slice(0, 7)}`,
  'update.planned': ({ conflicts }) =>
    `Merged the base${conflicts.length > 0 ? `, with conflicts in ${conflicts.join(', ')}` : ''}`,
  'land.requested': ({ by, how }) => `Landing chosen (${by}): ${how}`,
  'land.ended': ({ error, pullRequest }) => error?.message ?? pullRequest ?? 'Landing done',
  'land.observed': ({ how }) => (how ? `Found on the base, as a ${how}` : 'The base no longer holds the landed commit'),
  'task.retargeted': ({ baseBranch, by }) => `The base is now ${baseBranch} (${by ?? 'as on the pull request'})`,
  'pull-request.seen': ({ state }) => state !== 'open' && `The pull request was ${state}`,
  'pull-request.checked': ({ commit, state, running }) => !running && state && `CI ${state} on ${commit.slice(0, 7)}`,
  'repair.requested': () => 'Sent the CI failure to the seat',
  'repair.held-back': ({ reasons }) => `The repair was not pushed. ${reasons.join(' ')}`,
  'task.relinked': () => 'Tied to the moved or newly cloned repository',
  'task.saved': ({ ref }) => `Saved as ${ref}`,
  'task.retired': () => 'Retired',
  'task.restored': () => 'Restored',
  'effect.failed': ({ error }) => `Failed: ${error.message}`,
};

/** One line for people, or nothing. */
export function tell(event: Event, name: SeatNamer, parts: StatePart[]): string | undefined {
  const teller = [tellers, ...parts.map(({ timeline }) => timeline)].find((each) => each?.[event.type])?.[event.type];
  const text = teller?.(event as never, name);
  return text ? oneLine(text, 400) : undefined;
}
