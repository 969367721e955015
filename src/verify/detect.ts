import type { Check } from '../core/contract';
import type { GitContext } from '../system/git';
import { detectCargo, detectCMake, detectDotnet, detectGo, detectGradle, detectMaven } from './detect/compiled';
import { documentedTests } from './detect/documented';
import { chain, type Findings, type Folder, readTree, subfolders, type TestCommand, upwards } from './detect/folder';
import { detectJavaScript } from './detect/javascript';
import { detectPython } from './detect/python';
import { detectPhp, detectRuby } from './detect/scripting';
import { detectJust, detectMake } from './detect/task-runners';

export type { TestCommand };

/** The tests of one language in one folder. */
export interface Suite {
  /** Empty for the root, else with a final slash. */
  path: string;
  /** Ways to run it, best first. */
  candidates: [TestCommand, ...TestCommand[]];
}

export interface Project {
  /** Each suite's first candidate, then `occasional`. */
  checks: Check[];
  suites: Suite[];
  /** Checks of other parts of the repository. Each applies only to work that touches its part. */
  occasional: Check[];
  setup?: string;
  /** Set-up runs again when one of these changes. */
  manifests: string[];
  /** Starts the app. */
  run?: string;
}

const LANGUAGES = [
  detectJavaScript,
  detectPython,
  detectCargo,
  detectGo,
  detectGradle,
  detectMaven,
  detectDotnet,
  detectRuby,
  detectPhp,
  detectCMake,
];
type Detector = (typeof LANGUAGES)[number];
type Found = Findings & { folder: Folder; detector: Detector };

const MANIFEST =
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|(yarn|bun|uv|poetry|Cargo|composer)\.lockb?|\.npmrc|\.yarnrc(\.yml)?|(bunfig|pyproject|Cargo)\.toml|setup\.(py|cfg)|[\w-]*requirements[\w./-]*\.txt|go\.(mod|sum|work)|Gemfile(\.lock)?|composer\.json|[^/]+\.(gemspec|(cs|fs|vb)proj|slnx?)|Directory\.\w+\.props)$/;
const OWN_PROJECT = new RegExp(`${MANIFEST.source}|(^|/)(pom\\.xml|build\\.gradle(\\.kts)?|CMakeLists\\.txt)$`);
const NOT_A_PROJECT =
  /^([._].*|docs?|examples?|samples?|demos?|tests?|e2e|fixtures?|testdata|bench(es|marks?)?|fuzz|vendor|third[_-]party|node_modules|templates?)$/;
const MOST_CANDIDATES = 8;

/**
 * How a project is set up, tested and started. It reads the git tree alone and runs nothing in it. From a subfolder,
 * the project is the nearest one around it that has tests.
 */
export async function detectProject(git: GitContext, treeish: string, subfolder = ''): Promise<Project> {
  const root = await readTree(git, treeish);
  const manifests = [...root.files].filter((file) => MANIFEST.test(file));
  const whole = await projectIn(root);
  const start = subfolder.split('/').reduce((folder, name) => subfolders(folder).get(name) ?? folder, root);
  for (const folder of upwards(start).slice(0, -1)) {
    const part = await projectIn(folder);
    if (part.suites.length === 0) continue;
    // The seat may change files outside its folder too.
    const paths = [`!${folder.path}**`];
    const outer = whole.suites.filter(({ path }) => !path.startsWith(folder.path));
    const occasional = [
      ...part.occasional,
      ...outer.map((suite) => ({ ...onlyIfTouched(suite, part.setup), ...(!suite.path && { paths }) })),
      ...whole.occasional.filter((check) => !check.paths?.[0]?.startsWith(folder.path)),
    ];
    return withChecks({ ...part, occasional, manifests });
  }
  return withChecks({ ...whole, manifests });
}

/** A check for work in this suite's folder alone. It brings its own set-up, unless that is the one in use. */
export function onlyIfTouched({ path, candidates: [{ command, setup }] }: Suite, inUse?: string): Check {
  return { command: chain(setup === inUse ? undefined : setup, command) ?? command, paths: [`${path}**`] };
}

function withChecks(project: Omit<Project, 'checks'>): Project {
  const checks = project.suites.map(({ candidates: [{ command }] }) => ({ command }));
  return { ...project, checks: [...checks, ...project.occasional] };
}

async function projectIn(top: Folder): Promise<Omit<Project, 'checks' | 'manifests'>> {
  const [own, runners, documented] = await Promise.all([
    findIn(top, LANGUAGES),
    findIn(top, [detectJust, detectMake]),
    documentedTests(top),
  ]);
  const below = await findBelow(top, own);
  const ownTested = own.filter(hasTests);
  const isInner = (found: Found): boolean =>
    [...ownTested, ...below].some(({ folder }) => folder !== found.folder && found.folder.path.startsWith(folder.path));
  const main = [...ownTested, ...below.filter((found) => !isInner(found))];
  const setup = chain(...[...own, ...main].map((found) => found.setup));

  // A make target or a script mostly wraps a language's own runner, so it is the check only where that does not work.
  const isOfLanguage = (program: string): boolean => [...main, ...below].some(({ programs }) => programs.test(program));
  const general = [
    ...runners.flatMap(({ tests }) => tests),
    ...documented.filter(({ path, program }) => path === top.path && !isOfLanguage(program)),
  ].map(({ command }) => ({ command, setup }));
  const suiteOf = (found: Found): Suite[] => {
    const { folder, programs, tests, fallbacks = [], parts = [] } = found;
    const named = documented
      .filter(({ path, program }) => path === folder.path && programs.test(program))
      .map(({ command }) => ({ command, setup: found.setup }));
    const wrappers = main.length === 1 && main[0] === found ? general : [];
    const isWhole = ({ command }: TestCommand): boolean => !parts.some((part) => plain(part) === plain(command));
    return suite(folder.path, [...tests, ...named.slice(0, 2), ...fallbacks, ...wrappers].filter(isWhole));
  };
  return {
    suites: main.length > 0 ? main.flatMap(suiteOf) : suite(top.path, general),
    occasional: below.filter(isInner).flatMap((found) => suiteOf(found).map((each) => onlyIfTouched(each, setup))),
    setup,
    run: [...own, ...runners, ...main].find(({ run }) => run)?.run,
  };
}

function suite(path: string, all: TestCommand[]): Suite[] {
  const key = ({ command, setup }: TestCommand): string => `${plain(command)}\n${setup}`;
  const [first, ...rest] = all.filter((each, index) => all.findIndex((other) => key(other) === key(each)) === index);
  return first ? [{ path, candidates: [first, ...rest.slice(0, MOST_CANDIDATES - 1)] }] : [];
}

function plain(command: string): string {
  return command.replace(/\b(p?npm|yarn) run /g, '$1 ');
}

function hasTests({ tests }: Findings): boolean {
  return tests.length > 0;
}

async function findIn(folder: Folder, detectors: Detector[]): Promise<Found[]> {
  const all = await Promise.all(detectors.map(async (detector) => ({ detector, findings: await detector(folder) })));
  return all.flatMap(({ detector, findings }) => (findings ? { ...findings, folder, detector } : []));
}

/** The projects with tests at any depth, but for those that a workspace above them tests already. */
async function findBelow(folder: Folder, above: Found[]): Promise<Found[]> {
  const covered = above.filter((each) => each.includesSubfolders && hasTests(each)).map(({ detector }) => detector);
  const detectors = LANGUAGES.filter((detector) => !covered.includes(detector));
  const found: Found[] = [];
  for (const [name, child] of subfolders(folder)) {
    const markers = NOT_A_PROJECT.test(name) ? [] : [...child.files].filter((file) => OWN_PROJECT.test(file));
    if (markers.length === 0) continue;
    const here = markers.some((file) => !file.includes('/')) ? (await findIn(child, detectors)).filter(hasTests) : [];
    found.push(...here, ...(await findBelow(child, [...above, ...here])));
  }
  return found;
}
