import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type * as z from 'zod';
import { type Candidate, formatCandidate, parseCandidate } from '../../../core/candidate';
import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import type { LoopSettings } from '../../../core/loop';
import { type PairCli, pair } from '../../../core/pair';
import type { Configuration } from '../../../core/settings';
import type { PairStarted, pairOperations } from '../../../protocol/pair-operations';
import { planTask } from '../../../protocol/plan-task';
import { detectProject } from '../../../verify/detect';
import type { Caller, Watcher } from '../../kernel/workflow';
import { contractsFolder } from '../../tasks/contract-file';
import { firstCandidate, pairStarted, teamOf } from '../../tasks/pair';
import { nextSeatId, startTask } from '../../tasks/start';
import { checklistIn } from './state-file';

type LoopInput = z.output<typeof pairOperations.loop.input>;

const PROFILE_EFFORTS = {
  fast: { claude: 'low', codex: 'low' },
  balanced: { claude: 'medium', codex: 'medium' },
  deep: { claude: 'high', codex: 'xhigh' },
};
const PRESET_COMMANDS = { pytest: 'python3 -m pytest', unittest: 'python3 -m unittest discover' };
const RUNNER = /\b(pytest|unittest|cargo|go|make|npm|npx|pnpm|yarn|bun|node)\b/;
const JAVASCRIPT = /^(npm|npx|pnpm|yarn|bun|node)$/;

export async function startLoop(watcher: Watcher, input: LoopInput, caller: Caller): Promise<PairStarted> {
  const {
    goal,
    reviewer,
    includeChanges,
    validationCommand,
    validationPreset = validationCommand ? 'custom' : 'auto',
  } = input;
  if (validationPreset === 'custom' && !validationCommand) {
    throw new PairWatchError('input', 'The custom preset has no command.', 'Give one with --validation-command.');
  }
  if (input.logDir && caller.role !== 'user')
    throw new PairWatchError('refused', 'Only a person may choose where logs are written.');
  const command = validationCommand ?? PRESET_COMMANDS[validationPreset as keyof typeof PRESET_COMMANDS];
  const start = { goal, reviewer, includeChanges, checks: command === undefined ? [] : [command] };
  const order = pair.toSorted((a) => (a === input.firstAgent ? -1 : 1));
  const team = order.map((cli) => candidateFor(cli, input, watcher.configuration()));
  const plan = await planTask({ ...watcher.repo(), env: caller.env }, caller.checkout, start, team);
  plan.contract.acceptance = checklistIn(goal).map(({ item }) => item);

  const detected = (await detectProject({ cwd: caller.checkout, env: caller.env }, plan.baseCommit)).checks.map(
    (check) => check.command,
  );
  const validation = { preset: validationPreset, ...(command && mismatch(command, detected)) };
  if (validation.warning)
    plan.notes.validation = `${validation.warning} Try --validation-command "${validation.suggestion}".`;
  if (input.until.includes('checklist-complete') && plan.contract.acceptance.length === 0) {
    plan.notes.checklist =
      'The checklist is empty, so it cannot be complete. Add items under Success Criteria in loop_state.md.';
  }
  const staffing = (task: string): Event[] => {
    const candidates = team.map(formatCandidate);
    const seatFor = (candidate: string): string | undefined =>
      plan.candidates.includes(candidate) ? nextSeatId(watcher.state, plan.candidates.indexOf(candidate)) : undefined;
    // The journal's schema keeps only the fields that it knows.
    const settings: LoopSettings = {
      ...input,
      validation,
      order: candidates.map((candidate) => ({
        cli: parseCandidate(candidate).cli,
        candidate,
        seat: seatFor(candidate),
      })),
      logDir: logFolder(watcher, task, input, caller),
    };
    return [...teamOf(watcher, task, plan.candidates), { type: 'loop.started', task, settings }];
  };
  return pairStarted(watcher.task((await startTask(watcher, start, caller, staffing, plan)).task));
}

function candidateFor(cli: PairCli, { models, efforts, profile }: LoopInput, configuration: Configuration): Candidate {
  const usual = firstCandidate(cli, configuration);
  const effort = efforts[cli] ?? (profile && PROFILE_EFFORTS[profile][cli]) ?? usual.effort;
  return parseCandidate(formatCandidate({ cli, model: models[cli] ?? usual.model, effort }));
}

function mismatch(command: string, detected: string[]): { warning: string; suggestion: string } | undefined {
  const runnerOf = (text: string): string | undefined => RUNNER.exec(text)?.[1]?.replace(JAVASCRIPT, 'node');
  const [suggestion] = detected;
  const runner = runnerOf(command);
  if (
    !suggestion ||
    !runner ||
    runner === 'make' ||
    detected.some((each) => [runner, 'make'].includes(runnerOf(each) ?? ''))
  )
    return undefined;
  return { warning: `"${command}" does not fit this project's layout.`, suggestion };
}

/** An earlier run's files are never written over. */
function logFolder(
  watcher: Watcher,
  task: string,
  { logDir, sessionName = '' }: LoopInput,
  { checkout }: Caller,
): string {
  if (!logDir) return join(contractsFolder(watcher.repository), task, 'loop');
  const folder = resolve(checkout, logDir, sessionName);
  return ['run_summary.json', 'loop_state.md', 'loop_state.json'].some((name) => existsSync(join(folder, name)))
    ? join(folder, task)
    : folder;
}
