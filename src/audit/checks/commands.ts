import { isReader } from '../shell/readers';
import { type Command, readScript } from '../shell/script';

export type CheckKind = 'test' | 'lint' | 'types' | 'build' | 'format';

/** A command without its wrappers, such as `npx`. */
export type Step = Command;

const KINDS: [CheckKind, RegExp][] = [
  [
    'test',
    /^(?:pytest|vitest|jest|mocha|unittest|tox|nox|nextest|ava|bats|rspec|phpunit|gotestsum|ctest|t)$|(?:^|[^a-z])(?:tests?|specs?|e2e|coverage)(?:$|[^a-z])/,
  ],
  ['types', /^(?:tsc|tsgo|mypy|pyright|ty)$|type-?check|check[:-]types/],
  ['lint', /^(?:ruff|biome|clippy|vet|flake8|staticcheck)$|lint/],
  ['format', /^(?:prettier|black|gofmt|rustfmt)$|^fmt|^format/],
  ['build', /^(?:build|compile|tsc)/],
];
/** Their first argument says what they do. */
const RUNNERS =
  /^(?:npm|pnpm|yarn|bun|deno|go|cargo|make|just|mise|task|rake|turbo|nx|mvn|gradlew?|dotnet|swift|mix|playwright|pre-commit)$/;
const INTERPRETERS = /^(?:node|tsx|python[\d.]*|(?:ba|z)?sh|ruby)$/;
const WRAPPER = /^(?:[A-Za-z_]\w*=.*|env|cross-env|nyc|c8|time|command|exec|nice|npx|bunx|uvx|xvfb-run|sudo)$/;
/** Besides those that only read, the programs that surely run no check. */
const UTILITIES =
  /^(?:sed|awk|find|fd|sort|uniq|tee|mkdir|rm|mv|cp|touch|chmod|set|file|date|seq|curl|apply_patch|git|exit|:)$/;

export function stepsOf(command: string): Step[] {
  return readScript(command)
    .commands.flatMap(unwrap)
    .filter(({ words }) => words.length > 0);
}

export function isUtility({ words }: Step): boolean {
  return UTILITIES.test(words[0] ?? '') || isReader({ words });
}

function unwrap({ words: all, ...rest }: Step): Step[] {
  let words = all;
  for (;;) {
    const [first = '', second = '', third] = words;
    const program = first.includes('=') ? first : first.slice(first.lastIndexOf('/') + 1);
    if (/^(?:ba|z)?sh$/.test(program) && /^-\w*c$/.test(second) && third) {
      return stepsOf(third).map((step) => ({
        ...step,
        next: step.next ?? rest.next,
        repeated: step.repeated || rest.repeated,
      }));
    }
    if (WRAPPER.test(program) || (words !== all && first.startsWith('-'))) words = words.slice(1);
    else if (
      /^(?:timeout \S+|(?:uv|poetry|pipenv|pdm|hatch) run|(?:pnpm|npm|yarn|bundle|mise) exec|python[\d.]* -m)$/.test(
        `${program} ${second}`,
      )
    ) {
      words = words.slice(2);
    } else return [{ words: first ? [program, ...words.slice(1)] : [], ...rest }];
  }
}

/** The words that say what a step does: its program, and a runner's task or an interpreter's script. */
function taskWords([program = '', ...rest]: string[]): string[] {
  if (isUtility({ words: [program, ...rest] })) return [];
  if (RUNNERS.test(program))
    return rest.filter((word) => !/^-|^run$|\//.test(word)).slice(0, /^(?:go|cargo)$/.test(program) ? 1 : 3);
  return INTERPRETERS.test(program) ? rest.filter((word) => !/\s/.test(word)).slice(0, 3) : [program];
}

export function kindsOfStep({ words }: Step): CheckKind[] {
  if (words.some((word) => /^(?:--help|--version|--collect-only|--listTests|install|add)$/.test(word))) return [];
  const tasks = taskWords(words);
  return KINDS.filter(([, pattern]) => tasks.some((task) => pattern.test(task))).map(([kind]) => kind);
}

export function kindsOf(command: string): CheckKind[] {
  return stepsOf(command).flatMap(kindsOfStep);
}

/** A step that might run any check out of sight: a script, an unknown task, a commit with hooks. */
export function isOpaque(step: Step, output = ''): boolean {
  const [program = '', task = ''] = step.words;
  const showsCheck = /\bpass|\bok\b|✓|success/i.test(output);
  if (program === 'git') return /^(?:commit|push)$/.test(task) && showsCheck;
  if (program === 'gh') return task === 'run' || step.words[2] === 'checks';
  if (isUtility(step) || /^(?:install|i|add|mod|get|view|ls|-e|-c|-p|--version)$/.test(task)) return false;
  const drivesOthers =
    step.words.some((word) => /^(?:pytest|vitest|jest|mocha|unittest|test|lint)$/.test(word)) ||
    RUNNERS.test(program) ||
    /sh$|script|tool|check|verif|\b(?:ci|all|run)\b/.test(`${task} ${program}`);
  return kindsOfStep(step).length === 0 && (drivesOthers || showsCheck);
}

export function mayRunTests(command: string): boolean {
  return stepsOf(command).some(
    (step) => kindsOfStep(step).includes('test') || (kindsOfStep(step).length === 0 && !isUtility(step)),
  );
}

/** Whether a step picks out some of the tests, by file or by name. */
export function isNarrow({ words }: Step): boolean {
  return words
    .slice(1)
    .some((word) => /^(?:-k|-t|-run|--grep|--test-name-pattern)(?:=|$)|^[^*]*\.(?:[cm]?[jt]sx?|py)(?:::|$)/.test(word));
}

export function looksLikeCommand(code: string): boolean {
  if (!/^[\w./-]+(?:[ =]|$)/.test(code) || code.length > 400) return false;
  if (!code.includes(' '))
    return /^(?:pytest|vitest|jest|mocha|tsc|mypy|pyright|eslint|ruff|tox|make|golangci-lint)$/.test(code);
  return stepsOf(code).some((step) => {
    const [program = ''] = step.words;
    return (
      RUNNERS.test(program) || INTERPRETERS.test(program) || kindsOfStep(step).length > 0 || /^git$|\.sh$/.test(program)
    );
  });
}

/** A step less what only changes how it prints, so that two spellings of one run compare equal. */
export function essence({ words }: Step): string {
  return words
    .filter(
      (word) =>
        !/^(?:run|--run|--|-v+|-q+|-s|--verbose|--quiet|--silent|--no-color|--no-fail-fast|--(?:color|reporter|tb)=.*|-count=1)$/.test(
          word,
        ),
    )
    .map((word) => word.replace(/^\.\/(?=\w)|\/$/g, ''))
    .join(' ');
}

/** The steps that do a command's work: not its `cd`, nor the `tail` after it. */
export function workingSteps(command: string): Step[] {
  const steps = stepsOf(command);
  const working = steps.filter((step) => step.words[0] === 'git' || !isUtility(step));
  return working.length > 0 ? working : steps;
}
