import { cliTitles } from '../../../core/candidate';
import { describePullRequest } from '../../../core/pull-request';
import { inert, plural } from '../../../core/text';
import { nameOf } from '../../names';
import { nextStep, seatActions, taskActions } from '../../seats/actions';
import { notesOf, numberOf } from '../../seats/details';
import type { TaskStatus } from '../../seats/standing';
import { stateOf, states } from '../../seats/states';
import type { Heading, Step } from './messages';

const LABELS = {
  answer: 'Answer',
  land: 'Land…',
  openPullRequest: 'Show Pull Request',
  verify: 'Verify Now',
  cancel: 'Cancel Running Step',
  resume: 'Resume Seat',
  resumeLoop: 'Resume Loop',
  retire: 'Retire',
  restore: 'Restore',
};

export function taskHeading(standing: TaskStatus, comments: Heading['comments']): Heading {
  const { task, seats } = standing;
  const { pullRequest, pullRequestStatus: pull } = task;
  return {
    title: nameOf(task, 300),
    state: states[stateOf(standing)].title,
    facts: [
      seats.map(({ cli }) => cliTitles[cli]).join(' and '),
      inert([task.branch, task.baseBranch].filter(Boolean).join(' → ')),
      pullRequest && pull ? `Pull request ${numberOf(pullRequest)}: ${describePullRequest(pull).join(', ')}` : '',
      inert(task.step ?? (task.gate?.tryingHunks ? 'Trying each change against the tests' : '')),
    ].filter(Boolean),
    steps: stepsOf(standing, comments.length),
    ...notesOf(standing),
    comments,
  };
}

export function branchHeading(name: string): Heading {
  const steps: Step[] = [{ command: 'auditBranch', label: 'Audit Again…' }];
  return { title: inert(name), facts: ['Audit Branch'], steps, warnings: [], notes: [], comments: [] };
}

/** The next step first. Comments that are not sent come before it, since landing would leave them behind. */
function stepsOf(standing: TaskStatus, comments: number): Step[] {
  const { task, seats } = standing;
  const next = nextStep(standing);
  const urgent: (Step | false | undefined)[] = [
    comments > 0 && { command: 'sendComments', label: `Send ${plural(comments, 'Comment')}` },
    next && { command: next, label: LABELS[next] },
  ];
  const others: (Step | false | undefined)[] = [
    seats.some(seatActions.message) && { command: 'message', label: 'Send Back…' },
    next !== 'verify' && task.gate?.stale && taskActions.verify(task) && { command: 'verify', label: LABELS.verify },
    next !== 'land' && taskActions.land(task) && { command: 'land', label: LABELS.land },
    next !== 'openPullRequest' &&
      taskActions.openPullRequest(task) && { command: 'openPullRequest', label: LABELS.openPullRequest },
    taskActions.acceptGoal(task) && { command: 'acceptGoal', label: 'Accept New Goal…' },
    taskActions.override(task) && { command: 'override', label: 'Override Gate…' },
    seats.some(seatActions.openTerminal) && { command: 'openTerminal', label: 'Terminal' },
  ];
  const first = urgent.find(Boolean);
  return [...urgent, ...others].flatMap((step) =>
    step ? { ...step, primary: step === first && step.command !== 'cancel' } : [],
  );
}
