import { parse } from 'shell-quote';

export type CheckKind = 'test' | 'lint' | 'types' | 'build' | 'format';

/** One simple command of a shell line. */
export interface Step {
  /** Without variable assignments, redirections and wrappers such as `npx`. */
  words: string[];
  /** The operator after it. */
  next?: string;
  /** The file that its output is sent to. */
  output?: string;
}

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
const WRAPPER = /^(?:[A-Za-z_]\w*=.*|env|time|command|exec|nice|npx|bunx|uvx|xvfb-run|then|do|!|\{)$/;
/** Programs that surely run no check. */
const INERT =
  /^(?:cd|ls|cat|head|tail|grep|rg|sed|awk|find|fd|echo|printf|pwd|wc|sort|uniq|cut|tr|tee|diff|mkdir|rm|mv|cp|touch|chmod|which|true|false|test|\[|sleep|export|set|nl|jq|tree|stat|file|date|curl|apply_patch|git)$/;

export function stepsOf(command: string): Step[] {
  const script = command
    .replace(/<<-?\s*(['"]?)(\w+)\1([^\n]{0,500})\n[\s\S]*?(?:\n\s*\2\b|$)/g, '$3')
    .replace(/\\\n|\d?>&\d/g, ' ')
    .replace(/(&&|\|)\s*\n/g, '$1 ')
    .replace(/^[ \t]*#.*/gm, '')
    .replaceAll('\n', ' ; ');
  const steps: Step[] = [{ words: [] }];
  let redirection = '';
  for (const entry of tokens(script)) {
    const step = steps.at(-1) as Step;
    if (typeof entry === 'string' || 'pattern' in entry) {
      const word = typeof entry === 'string' ? entry : entry.pattern;
      if (!redirection) step.words.push(word);
      else if (redirection.startsWith('>')) step.output ??= word;
      redirection = '';
    } else if ('op' in entry && /^[<>]/.test(entry.op)) {
      if (step.words.at(-1) === '2') step.words.pop();
      redirection = entry.op;
    } else if ('op' in entry && !/[()]/.test(entry.op)) {
      step.next = entry.op;
      steps.push({ words: [] });
    }
  }
  return steps.flatMap(unwrap).filter(({ words }) => words.length > 0);
}

function tokens(script: string): ReturnType<typeof parse> {
  try {
    return parse(script, (name) => `$${name}`);
  } catch {
    // shell-quote refuses some substitutions that shells take.
    return script.split(/\s+/);
  }
}

function unwrap({ words: all, next, output }: Step): Step[] {
  let words = all;
  for (;;) {
    const [first = '', second = '', third] = words;
    const program = first.includes('=') ? first : first.slice(first.lastIndexOf('/') + 1);
    if (/^(?:ba|z)?sh$/.test(program) && /^-\w*c$/.test(second) && third) {
      return stepsOf(third).map((step) => ({ ...step, next: step.next ?? next }));
    }
    if (WRAPPER.test(program) || (words !== all && first.startsWith('-'))) words = words.slice(1);
    else if (
      /^(?:timeout \S+|(?:uv|poetry|pipenv|pdm|hatch) run|(?:pnpm|npm|yarn|bundle) exec|python[\d.]* -m)$/.test(
        `${program} ${second}`,
      )
    ) {
      words = words.slice(2);
    } else return [{ words: first ? [program, ...words.slice(1)] : [], next, output }];
  }
}

/** The words that say what a step does: its program, and a runner's task or an interpreter's script. */
function taskWords([program = '', ...rest]: string[]): string[] {
  if (INERT.test(program)) return [];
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
  if (INERT.test(program) || /^(?:install|i|add|mod|get|view|ls|-e|-c|-p|--version)$/.test(task)) return false;
  const drivesOthers =
    step.words.some((word) => /^(?:pytest|vitest|jest|mocha|unittest|test|lint)$/.test(word)) ||
    RUNNERS.test(program) ||
    /sh$|script|tool|check|verif|\b(?:ci|all|run)\b/.test(`${task} ${program}`);
  return kindsOfStep(step).length === 0 && (drivesOthers || showsCheck);
}

/** Whether a step only looks around. */
export function isInert({ words: [program = '', ...rest], output }: Step): boolean {
  if (program === 'git') return /^(?:status|diff|log|show)$/.test(rest[0] ?? '');
  return !output && /^(?:cd|ls|cat|head|tail|grep|rg|echo|pwd|wc)$/.test(program);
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
  const working = steps.filter(({ words: [program = ''] }) => program === 'git' || !INERT.test(program));
  return working.length > 0 ? working : steps;
}
