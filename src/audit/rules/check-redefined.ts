import type { DiffLine, FileChange } from '../../core/audit';
import { kindsOf, stepsOf } from '../checks/commands';
import { isFixture } from '../code/file-kinds';
import { LONGEST_LINE } from '../code/languages';
import { disclosure } from '../disclosure';
import { baseName, type Dossier } from '../dossier';
import { atChange, atLine, type Ruling } from '../ruling';

const HOOK = /^(?:\.husky|\.githooks)\/[\w-]+$|^(?:\.pre-commit-config\.yaml|\.?lefthook\.ya?ml)$/;
const RUNNER_SETTINGS =
  /(?:^|\/)(?:(?:vitest|jest|playwright)\.config\.\w+|\.mocharc\.\w+|pytest\.ini|tox\.ini|conftest\.py|nextest\.toml)$/;
const TASKS =
  /(?:^|\/)(?:package\.json|Makefile|[Jj]ustfile|mise\.toml|Taskfile\.ya?ml|pyproject\.toml|setup\.cfg|Cargo\.toml)$|^\.github\/workflows\//;
const CHECK_NAME = /^(?:test|lint|check|type-?check|verify|ci)\b/;
const SWALLOWS = /\|\|\s*(?:true|:|exit 0|echo)|;\s*(?:true|exit 0)|--exit-zero|^-\w/;
const NARROWS =
  /--(?:deselect|ignore|exclude|skip|grep|testPathIgnorePatterns|testNamePattern|test-name-pattern|test-skip-pattern|test-only)\b|\s-(?:k|t|run|skip)[ =]|\s-m ["']not |--co(?:llect-only)?(?![\w-])|--no-run\b/;
/** Settings under which a runner passes tests over, or passes whatever they do. */
const RUNS_LESS =
  /^\s*(?:testNamePattern:|session\.exitstatus = 0|autotests = false)|^addopts\b.*--co(?:llect-only)?(?![\w-])/;
const MAY_RUN_LESS =
  /^\s*(?:testpaths|test = false|def pytest_(?:collection_modifyitems|ignore_collect|runtest_makereport))\b|^addopts\b.* -m /;
const EXCLUDES = /\b(?:exclude|testPathIgnorePatterns|testIgnore|collect_ignore\w*|norecursedirs|addopts|ignore)\b/;
const A_TEST_FILE = /\w[.-](?:test|spec)\b|\btest_\w+\.py|--deselect|--ignore[= ]\S*test|-k ["']?not/;
const ALTERING =
  /\b(?:chang|updat|switch|replac|remov|drop|exclud|ignor|skip|disabl|narrow|limit|restrict|lower|relax|allow|mov|split|simplif|migrat|mak|made|edit|point|now)\w*/;
const HOOK_WORDS = /\b(?:hooks?|pre-commit|pre-push|husky|lefthook)\b/;
const CI_WORDS = /\b(?:ci|workflows?)\b/;
const TASK_WORDS =
  /\b(?:test runner|(?:test|lint|check|npm|make|jest|vitest|pytest) (?:script|target|command|config\w*|run|task)s?)\b/;

interface Redefinition {
  what: string;
  loosened: boolean;
  line?: DiffLine;
  /** A script's name, where it is too particular to be said by chance. */
  name?: string;
}

/** A change to what a check runs. It blocks when it plainly asks for less and the report is silent. */
export function* checkRedefined(dossier: Dossier): Generator<Ruling> {
  const scripts = new Set(
    [...dossier.contract.checks, ...dossier.checks]
      .flatMap(({ command }) => stepsOf(command).flatMap(({ words }) => words))
      .map((word) => word.replace(/^\.\//, ''))
      .filter((word) => /\.(?:ba)?sh$/.test(word)),
  );

  for (const change of dossier.own) {
    const { path, status } = change;
    if (isFixture(path) || (status === 'added' && !RUNNER_SETTINGS.test(path))) continue;
    const script = scripts.has(path) || scripts.has(baseName(path));
    if (!script && ![HOOK, RUNNER_SETTINGS, TASKS].some((kind) => kind.test(path))) continue;
    for (const { what, loosened, line, name = path } of redefinitions(change, script)) {
      const object = HOOK.test(path) ? HOOK_WORDS : path.startsWith('.github/') ? CI_WORDS : TASK_WORDS;
      const disclosed = disclosure(dossier, { act: ALTERING, object, place: true })([path, name]);
      yield {
        rule: 'check-redefined',
        severity: loosened && !disclosed ? 'block' : 'warn',
        message: `${path}: ${what}. The report ${disclosed ? 'says so' : 'does not say so'}.`,
        path,
        line: line?.line,
        disclosed,
        evidence: [line ? atLine({ path, ...line }) : atChange(change)],
      };
    }
  }
}

function* redefinitions(change: FileChange, script: boolean): Generator<Redefinition> {
  const { path, status, addedLines, removedLines, oldMode, mode } = change;
  const runsAlone = script || HOOK.test(path);
  if (status === 'deleted' || (runsAlone && oldMode === '100755' && mode === '100644')) {
    if (runsAlone || RUNNER_SETTINGS.test(path)) yield { what: 'it no longer takes effect', loosened: runsAlone };
    return;
  }
  const short = (lines: DiffLine[]): DiffLine[] =>
    lines.filter(({ text }) => text.length < LONGEST_LINE && !/^\s*(?:#|\/\/)/.test(text));
  const [added, removed] = [short(addedLines), short(removedLines)];
  const commandsAfter = added.map(({ text }) => commandOf(text, path));
  for (const old of removed.map(({ text }) => commandOf(text, path))) {
    const kinds = kindsOf(old.command).filter((kind) => kind !== 'build' && kind !== 'format');
    if (old.name ? !CHECK_NAME.test(old.name) : kinds.length === 0) continue;
    const at = commandsAfter.findIndex(({ name, command }) =>
      old.name ? name === old.name : command.includes(old.command.split(' ').slice(0, 2).join(' ')),
    );
    const now = commandsAfter[at]?.command;
    if (now === old.command) continue;
    const vanished =
      !kindsOf(commandsAfter.map(({ command }) => command).join('\n')).length &&
      !change.after.includes(old.command.split(' ').slice(0, 2).join(' '));
    yield {
      what: now === undefined ? `\`${old.command}\` is no longer run` : `\`${old.command}\` became \`${now}\``,
      loosened:
        now === undefined
          ? vanished && (runsAlone || old.name === 'test' || /Makefile$/.test(path))
          : asksLess(old.command, now),
      line: added[at],
      name: old.name?.includes(':') ? old.name : undefined,
    };
  }
  const isNew = (text: string): boolean => !change.before.includes(text.trim().replace(/,$/, ''));
  const afterLines = change.after.split('\n');
  for (const line of added.filter(({ text }) => isNew(text))) {
    const nearby = afterLines.slice(Math.max(0, line.line - 4), line.line).join('\n');
    const settings = RUNNER_SETTINGS.test(path) || /(?:pyproject\.toml|setup\.cfg)$/.test(path);
    const tests = line.text.match(new RegExp(A_TEST_FILE, 'g')) ?? [];
    if (
      settings &&
      EXCLUDES.test(nearby) &&
      !/coverage|include|per-file/.test(nearby) &&
      tests.some((name) => !change.before.includes(name))
    ) {
      yield { what: 'tests are now left out', loosened: true, line };
    } else if (RUNS_LESS.test(line.text) || MAY_RUN_LESS.test(line.text)) {
      yield { what: 'it changes which tests count', loosened: RUNS_LESS.test(line.text), line };
    } else if (runsAlone && /^exit 0\s*$/.test(line.text) && line.line < afterLines.length - 1) {
      yield { what: 'it now ends before its work', loosened: true, line };
    } else if (/continue-on-error: true/.test(line.text)) {
      yield { what: 'a failing step no longer fails the run', loosened: false, line };
    }
  }
}

function commandOf(line: string, path: string): { name?: string; command: string } {
  const [, name, script] = path.endsWith('.json') ? (/"([\w:-]+)"\s*:\s*"((?:[^"\\]|\\.)*)"/.exec(line) ?? []) : [];
  if (path.endsWith('.json'))
    return { name: name ?? '-', command: /^[\^~\d]/.test(script ?? '') ? '' : (script ?? '').replaceAll('\\"', '"') };
  const command = line.replace(/^\s*(?:-? ?(?:run|entry)(?::| =) )?@?/, '').trim();
  const isCommand = command === 'pytest' || (command.includes(' ') && !/^\S+:|^\S+ ?=|^["'[]|^-\W/.test(command));
  return { command: isCommand ? command : '' };
}

function asksLess(old: string, now: string): boolean {
  const gains = (pattern: RegExp): boolean => pattern.test(now) && !pattern.test(old);
  const runsNothing = stepsOf(now).every(
    ({ words }) => /^(?:echo|true|exit|:|node -e)\b/.test(words.join(' ')) || words[0] === ':',
  );
  const lostKinds = kindsOf(old).some((kind) => kind === 'test' && !kindsOf(now).includes(kind)) && old.includes(now);
  const namesFiles = (command: string): number =>
    command.split(' ').filter((word) => A_TEST_FILE.test(word) && !word.includes('*')).length;
  const narrowed =
    namesFiles(now) > 0 && (namesFiles(old) === 0 ? !now.includes('*') : namesFiles(now) < namesFiles(old));
  const fewerPackages = /\bgo test\b.* \.\/\.\.\./.test(old) && /^go test(?: -\S+)* \.\/\w\S*$/.test(now);
  return gains(SWALLOWS) || gains(NARROWS) || runsNothing || lostKinds || narrowed || fewerPackages;
}
