import { readFile } from 'node:fs/promises';
import type { LoopSettings } from '../../../core/loop';
import { describeCheck } from '../../../core/receipt';
import type { Round, Seat, Task } from '../../../core/state';
import { fenced, oneLine } from '../../../core/text';
import type { Verification } from '../../../core/verification';
import { git } from '../../../system/git';
import { repositoryGit } from '../../../verify/private-index';
import type { Watcher } from '../../kernel/workflow';
import { briefFor } from '../../tasks/brief';
import { describeFindings } from '../../tasks/rounds/findings';
import type { Loop } from './state';
import { personsSections } from './state-file';

const LONGEST_PART = 30_000;
const ROLES: Record<LoopSettings['rolePreset'], [string, string]> = {
  balanced: ['Build, and fix what you find.', 'Build, and fix what you find.'],
  'docs-refactor': [
    'Concentrate on documentation, examples and clear names.',
    'Concentrate on structure: refactor, and keep it tested.',
  ],
  'reviewer-builder': [
    'Review: find faults and gaps, add tests that show them, and keep your own fixes small.',
    'Build: implement the task and what the review found.',
  ],
};

const bounded = (text: string): string =>
  text.length > LONGEST_PART ? `${text.slice(0, LONGEST_PART)}\n… cut here; the worktree has the rest.` : text;

/** What the next agent is told of a turn: the report, its audit, the status and the diff. */
export async function describeTurn(
  watcher: Watcher,
  task: Task,
  round: Round,
  verification: Verification,
): Promise<string> {
  const context = repositoryGit(watcher.repo(task));
  const [diff, status] = await Promise.all([
    git(context, ['diff-tree', '-p', '-M', round.base, round.snapshot]),
    git(context, ['diff-tree', '-r', '-M', '--name-status', task.head, round.snapshot]),
  ]);
  const { audit, checks, report } = verification;
  return [
    `Its report, in its own words:\n${fenced(bounded(report.summary))}`,
    `Audit of that report: ${audit.verdict}.`,
    checks.map((check) => `- ${oneLine(check.command)}: ${describeCheck(check)}`).join('\n'),
    bounded(describeFindings(verification)),
    status && `git status:\n${fenced(bounded(status))}`,
    diff ? `Its diff:\n${fenced(bounded(diff))}` : 'It changed nothing.',
  ]
    .filter(Boolean)
    .join('\n\n');
}

export async function turnMessage(watcher: Watcher, task: Task, loop: Loop, seat: Seat): Promise<string> {
  const { order, rolePreset, maxIterations } = loop.settings;
  const last = loop.turns.findLast(({ handoff }) => handoff);
  const findings = loop.iterations.at(-1)?.findings;
  return [
    !seat.briefed && briefFor(task),
    `It is your turn (iteration ${loop.iterations.length + 1} of ${maxIterations}). ${ROLES[rolePreset][order[0]?.seat === seat.id ? 0 : 1]}`,
    ...[...personsSections(loop)].map(([title, body]) => `From the person, ${title}:\n${bounded(body)}`),
    findings && `The watcher has verified all the work so far, and found:\n${bounded(findings)}`,
    last?.handoff && `The last turn was ${last.cli}'s. ${await readFile(watcher.filesOf(task, last.handoff), 'utf8')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
