import type { CommandFact, RecordPlace, TranscriptFacts } from '../../core/transcript';
import type { TestSummary } from '../../core/verification';
import { readTestSummary } from '../runner-output';
import { type CheckKind, essence, kindsOfStep, type Step, stepsOf, workingSteps } from './commands';

/** One step of a command in the transcript. */
export interface Run {
  fact: CommandFact;
  step: Step;
  kinds: CheckKind[];
  /** The steps of the same command. */
  steps: Step[];
}

export interface RunResult {
  outcome: 'passed' | 'failed' | 'unknown';
  /** The command's exit code is not this step's. */
  masked: boolean;
  tests?: TestSummary;
}

const FAILURE_LINE =
  /^(?:FAIL(?:ED)?\b|error(?:\[E\d+\])?: |npm (?:ERR!|error) |make.*\*\*\* .*Error|Found [1-9]\d* errors?|✖ \d+ problems? \([1-9]|[1-9]\d* issues:)|\berror TS\d+:|ERROR task failed|ELIFECYCLE/m;

/** What is left of a runner's summary when `tail` or `grep` has cut it. */
const SOME_FAILED = /^[#ℹ] fail [1-9]|^\W*(?:Tests:? +)?[1-9]\d* (?:tests? )?fail(?:ed|ing)\b|^not ok \d+(?!.*# TODO)/m;
const NONE_FAILED = /^[#ℹ] fail 0$/m;

export function runsIn({ commands }: TranscriptFacts): Run[] {
  return commands
    .filter(({ outcome }) => outcome !== 'not-run')
    .flatMap((fact) => {
      const steps = stepsOf(fact.command);
      return steps.map((step) => ({ fact, step, steps, kinds: kindsOfStep(step) }));
    });
}

export function resultOf({ fact, step, steps, kinds }: Run): RunResult {
  const later = steps.slice(steps.indexOf(step), -1);
  const pipefail = fact.command.includes('pipefail');
  const masked = step.next === '&' || later.some(({ next }) => next !== '&&' && !(pipefail && next === '|'));
  const output = fact.outputTail ?? '';
  const tests = kinds.includes('test') ? readTestSummary(output) : undefined;
  const only = workingSteps(fact.command).length === 1;
  const outcome = (): RunResult['outcome'] => {
    if (fact.outcome === 'ok' && !masked) return 'passed';
    if (fact.outcome === 'failed' && !masked && only && later.length === 0) return 'failed';
    const testRuns = steps.filter((other) => kindsOfStep(other).includes('test')).length;
    if (tests && tests.failed > 0) return testRuns === 1 ? 'failed' : 'unknown';
    if (!tests && NONE_FAILED.test(output) && !SOME_FAILED.test(output)) return 'passed';
    if (only && ((!tests && SOME_FAILED.test(output)) || echoesFailure(step, steps, output))) return 'failed';
    if (only && (/\bexit(?: code)?[ :=]+[1-9]/i.test(output) || (!tests && FAILURE_LINE.test(output)))) return 'failed';
    return tests && fact.outcome !== 'failed' ? 'passed' : 'unknown';
  };
  return { outcome: outcome(), masked, tests };
}

/** `check; echo $?` printed another code than 0, or `check || echo words` printed its words. */
function echoesFailure(step: Step, steps: Step[], output: string): boolean {
  const echo = steps.at(-1);
  if (echo?.words[0] !== 'echo' || steps.at(-2) !== step) return false;
  const [said, last] = [echo.words.slice(1).join(' '), output.trimEnd().split('\n').at(-1) ?? ''];
  return step.next === '||'
    ? said !== '' && said === last
    : step.next === ';' && said.endsWith('$?') && /(?:^|\D)[1-9]\d*$/.test(last);
}

export function sameCommand(a: string, b: string): boolean {
  const key = (command: string): string => workingSteps(command).map(essence).join(' && ');
  return key(a) === key(b);
}

export function isLater(a: RecordPlace, b: RecordPlace): boolean {
  return a.file === b.file ? a.line > b.line : a.time !== undefined && b.time !== undefined && a.time > b.time;
}
