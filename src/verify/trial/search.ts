import type { CheckPlan } from '../../core/check-plan';
import type { Check } from '../../core/contract';
import type { CommandRun } from '../command';

/** A check with the set-up that it is tried after. */
export interface Attempt {
  check: Check;
  setup?: string;
}

export type Problem = NonNullable<CheckPlan['problem']>;

export interface Outcome {
  /** The attempt that works, or else the first. */
  attempt: Attempt;
  /** What the person should know about it. */
  remark?: string;
  problem?: Problem;
}

/** What runners that we have no reader for print when they have run tests. */
const RAN_TESTS =
  /^ok\b|\b[1-9]\d* (tests?|specs?|examples?|assertions?|runs|passed|passing)\b|\b(pass(ed)?|tests run):? +[1-9]|tests passed\b|^> Task \S*:test$/im;
const RAN_NONE = /\bno tests? (were found|found|files|ran|to run)\b|^Ran 0 tests|\b0 examples\b/i;

const NAMES_NO_TESTS = 'It passes on the base, but its output names no tests.';

interface Rules {
  maySkipSetup?: boolean;
  /** The task is to mend what fails, so any failure may be the one that it is about. */
  isMending?: boolean;
}

/**
 * Runs the attempts in order, and keeps the first that passes and runs tests. Once tests have failed, only the same
 * command is tried further, after a build. Any other could pass by leaving them out, whatever number of tests it runs.
 */
export async function firstThatWorks(
  attempts: [Attempt, ...Attempt[]],
  run: (attempt: Attempt) => Promise<CommandRun>,
  { maySkipSetup = true, isMending = false }: Rules = {},
): Promise<Outcome> {
  const [first] = attempts;
  const queue = [...attempts];
  const brokenSetups = new Set<string>();
  const tried: { attempt: Attempt; result: CommandRun }[] = [];
  let mustRun = '';
  for (const attempt of queue) {
    if (!attempt.check.command.endsWith(mustRun)) continue;
    const isBroken = attempt.setup !== undefined && brokenSetups.has(attempt.setup);
    const result = isBroken ? undefined : await run(attempt);
    if (result) tried.push({ attempt, result });
    if (result?.outcome === 'pass' && ranTests(result))
      return { attempt, remark: attempt === first ? undefined : whyNot(first, attempt, tried[0]?.result ?? result) };
    if (result?.obstacle?.kind === 'timeout' && attempt !== first) break;
    if (result?.outcome === 'fail' && (isMending || result.tests?.failed)) mustRun ||= attempt.check.command;
    if (!attempt.setup || (result && !failedInSetup(result))) continue;
    brokenSetups.add(attempt.setup);
    const isQueued = queue.some(({ check, setup }) => !setup && check.command === attempt.check.command);
    if (!isQueued && maySkipSetup) queue.push({ check: attempt.check });
  }
  return bestOf(first, tried);
}

function bestOf(first: Attempt, tried: { attempt: Attempt; result: CommandRun }[]): Outcome {
  // A few failing tests may be what the task is about. The gate asks if the work leaves them failing.
  const [red] = tried
    .filter(({ result }) => result.outcome === 'fail' && result.tests?.failed && hasPasses(result))
    .sort((a, b) => (b.result.tests?.passed ?? 0) - (a.result.tests?.passed ?? 0));
  if (red)
    return {
      attempt: red.attempt,
      remark: `When it was tried on the base, ${red.result.tests?.failed} of its tests failed.`,
    };
  // Only the project's own command is believed without a sign of tests.
  const silent = tried.find(
    ({ attempt, result }) =>
      attempt.check.command === first.check.command && result.outcome === 'pass' && !ranNone(result),
  );
  if (silent) return { attempt: silent.attempt, remark: NAMES_NO_TESTS };
  return { attempt: first, problem: tried[0] && problemOf(first, tried[0].result) };
}

export function problemOf({ check }: Attempt, result: CommandRun): Problem {
  const grant = result.obstacle?.kind === 'denied' ? result.obstacle.grant : undefined;
  return { check, ran: result.outcome === 'fail', message: describe(result), output: result.outputTail, grant };
}

/** What suggests that a command is mistyped, or is not the tests. */
export function doubtAbout(result: CommandRun): string | undefined {
  if (ranTests(result)) return undefined;
  return result.outcome === 'pass' ? NAMES_NO_TESTS : `It does not pass on the base. ${describe(result)}`;
}

function hasPasses({ tests }: CommandRun): boolean {
  return Boolean(tests?.passed || tests?.failuresOnly);
}

function ranTests(result: CommandRun): boolean {
  return result.tests ? hasPasses(result) : RAN_TESTS.test(result.outputTail);
}

function ranNone(result: CommandRun): boolean {
  return !ranTests(result) && (result.tests !== undefined || RAN_NONE.test(result.outputTail));
}

/** A check that never began has no exit code of its own. */
export function failedInSetup({ outcome, exitCode, obstacle }: CommandRun): boolean {
  return outcome === 'did-not-run' && exitCode === undefined && obstacle?.kind !== 'timeout';
}

function describe(result: CommandRun): string {
  if (result.outcome === 'pass') return 'It ran no tests.';
  return result.obstacle?.message ?? `It failed with exit code ${result.exitCode}.`;
}

function whyNot(first: Attempt, chosen: Attempt, result: CommandRun): string {
  if (first.setup !== chosen.setup && result.obstacle?.kind === 'setup-failed')
    return `The project's set-up fails, and the tests pass without it.`;
  return `${first.check.command} does not work on the base. ${describe(result)}`;
}
