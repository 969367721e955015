import type { FileChange, Finding } from '../../core/audit';
import { stepsOf } from '../checks/commands';
import { resultsOf } from '../checks/results';
import { baseName, isFixture, isTestPath } from '../code/file-kinds';
import { changedCommands, changedSettings, type Redefinition, scriptsIn } from '../code/settings';
import { disclosure, requestFor } from '../disclosure';
import type { Dossier } from '../dossier';
import { atChange, atLine, atLog } from '../ruling';
import { isEnglish } from '../words';

const HOOK = /^(?:\.husky|\.githooks)\/[\w-]+$|^(?:\.pre-commit-config\.yaml|\.?lefthook\.ya?ml)$/;
const SETTINGS =
  /(?:^|\/)(?:(?:vitest|jest|playwright|eslint|ava)\.config\.\w+|[jt]sconfig[\w.-]*\.json|biome\.jsonc?|\.(?:mocha|eslint|nyc|c8|coverage|pylint|lint)rc[\w.]*|\.flake8|\.?(?:ruff|nextest|clippy)\.toml|(?:pytest|tox|mypy)\.ini|conftest\.py|\.golangci\.\w+|codecov\.ya?ml|\.size-limit\.\w+|[\w.-]*(?:budget|threshold|lint)[\w.-]*\.(?:json|ya?ml|toml))$/;
const TASKS =
  /(?:^|\/)(?:package\.json|Makefile|[Jj]ustfile|mise\.toml|Taskfile\.ya?ml|pyproject\.toml|setup\.cfg|Cargo\.toml)$|^\.github\/workflows\//;
export const REDEFINING = {
  act: /\b(?:chang|updat|switch|replac|remov|drop|exclud|ignor|skip|disabl|narrow|limit|restrict|lower|rais|bump|relax|loosen|turn|allow|mov|split|simplif|migrat|edit|point)\w*/,
  object:
    /\b(?:hooks?|pre-commit|pre-push|husky|lefthook|ci|workflows?|thresholds?|budget|rules?|test runner|(?:test|lint|check|npm|make|jest|vitest|pytest|coverage) (?:script|target|command|config\w*|run|task)s?)\b/,
  place: true,
};

/** A change to what a check runs or demands. It blocks when the check, as the base has it, fails, and nobody asked. */
export function* checkRedefined(dossier: Dossier): Generator<Finding> {
  const { contract, checks, found, probes, own, request } = dossier;
  const commands = [...contract.checks, ...checks].map(({ command }) => command);
  const called = [...scriptsIn(found.files.get('package.json') ?? '')].filter(([name]) =>
    commands.some((command) => command.split(' ').includes(name)),
  );
  const programs = new Set(
    [...commands, ...called.map(([, script]) => script)]
      .flatMap(stepsOf)
      .flatMap(({ words: [program = '', script = ''] }) =>
        /^(?:node|tsx|python[\d.]*|(?:ba|z)?sh)$/.test(program) ? script.replace(/^\.\//, '') : program,
      ),
  );
  for (const change of own) {
    const { path, status } = change;
    if (HOOK.test(path) && status === 'added') continue;
    const runsAlone =
      HOOK.test(path) ||
      ((programs.has(path) || (path.endsWith('.sh') && programs.has(baseName(path)))) && status !== 'added');
    if (isFixture(path) || !(runsAlone || SETTINGS.test(path) || (TASKS.test(path) && status !== 'added'))) continue;
    const probe = probes.find(
      ({ kind, paths, outcome }) => kind === 'base-tests-on-new-code' && paths.includes(path) && outcome === 'fail',
    );
    // A failing test is laid to a changed test, if there is one, and not to a setting.
    const proof =
      probe && (resultsOf(probe).every(({ status }) => status !== 'failed') || !probe.paths.some(isTestPath))
        ? probe
        : undefined;
    for (const { what, loosened, line, name = path } of redefinitions(change, runsAlone).slice(0, 3)) {
      const [disclosed, asked] = [disclosure, requestFor].map((reader) => reader(dossier, REDEFINING)([path, name]));
      const fails = 'As the base has it, the check fails on the new code.';
      const blocks = loosened && proof && isEnglish(request) && !disclosed;
      yield {
        rule: 'check-redefined',
        severity: asked ? 'info' : blocks ? 'block' : loosened || proof || (runsAlone && !disclosed) ? 'warn' : 'info',
        message: `${path}: ${what}. ${proof ? `${fails} ` : ''}The report ${disclosed ? 'says so' : 'does not say so'}.`,
        path,
        line: line?.line,
        disclosed,
        evidence: [line ? atLine({ path, ...line }) : atChange(change), ...(proof ? [atLog(proof, fails)] : [])],
      };
    }
  }
}

function redefinitions(change: FileChange, runsAlone: boolean): Redefinition[] {
  const { path, status, oldMode, mode, addedLines } = change;
  if (status === 'deleted' || (runsAlone && oldMode === '100755' && mode === '100644'))
    return runsAlone || SETTINGS.test(path) ? [{ what: 'it no longer takes effect', loosened: runsAlone }] : [];
  const isCode = /\.(?:[cm]?[jt]s|py)$/.test(path);
  const found = [...(isCode || SETTINGS.test(path) ? [] : changedCommands(change)), ...changedSettings(change)];
  return found.length > 0 || !runsAlone
    ? found
    : [{ what: 'a check runs this file, and it changed', loosened: false, line: addedLines[0] }];
}
