import { posix } from 'node:path';
import { quote } from 'shell-quote';
import { stepsOf } from '../../audit/checks/commands';
import { scriptsIn } from '../../audit/code/settings';
import { runnerOf } from '../../audit/runner-output';
import { linksOf } from '../../audit/shell/script';
import { type GitContext, tryGit } from '../../system/git';

/** How a command runs its tests. Known only for a plain chain of steps with one test runner among them. */
export interface TestPlan {
  runner: string;
  /** The folder that the runner starts in. */
  folder: string;
  /** A command for the steps after the runner, which a failing test keeps from running. Empty if there are none. */
  rest: string;
  /** A failing test ends the runner before the other tests have run. */
  stopsEarly: boolean;
  /** A threshold may still fail the run after the summary is printed. */
  measuresCoverage: boolean;
}

interface Step {
  text: string;
  folder: string;
  inScript: boolean;
}

/** The steps after one of these depend on the shell's state. */
const SETS_STATE = /^(source|set|\.) /;
const SCRIPT =
  /^(?:npm (?:run(?:-script)? |(?=test))|(?:pnpm|yarn) (?:run )?|bun run )(?:-s |--silent )?([\w:.-]+)(.*)$/;
const STOPS_EARLY = /\s(-x\w*|--exitfirst|--maxfail\S*|--bail(=\S+)?|-b|--?fail-?fast|--stop-on-\w+)(\s|$)/;
/** These go on after a failure only when told to. */
const GOES_ON: Record<string, RegExp> = {
  'cargo test': /--no-fail-fast/,
  Maven: /maven\.test\.failure\.ignore/,
  Gradle: /--continue/,
};
const RUNNER_SETTINGS = ['.mocharc*', 'jest.config.*', 'vite*.config.*', 'package.json'];
const DEEPEST_SCRIPT = 5;

/** Follows a command through the package scripts that it calls. It reads the tree and runs nothing. */
export async function planOf(context: GitContext, tree: string, command: string): Promise<TestPlan | undefined> {
  const steps = await expand(context, tree, { text: command, folder: '.', inScript: false }, 0);
  const [step, second] = steps.filter(({ text }) => runnerIn(text));
  const runner = step && runnerIn(step.text);
  if (!step || !runner || second) return undefined;
  const rest = steps.slice(steps.indexOf(step) + 1).map(({ text, folder, inScript }) => {
    const path = inScript ? 'PATH="$PWD/node_modules/.bin:$OLDPWD/node_modules/.bin:$PATH" && ' : '';
    return folder === '.' && !inScript ? text : `(cd ${quote([folder])} && ${path}${text})`;
  });
  const isSet = async (pattern: string): Promise<boolean> => {
    const paths = RUNNER_SETTINGS.map((name) => posix.join(step.folder, name));
    return (await tryGit(context, ['grep', '-qE', pattern, tree, '--', ...paths])).exitCode === 0;
  };
  const [bails, hasThreshold] = await Promise.all([isSet('bail.? *: *(true|[1-9])'), isSet('thresholds.? *:')]);
  return {
    runner,
    folder: step.folder,
    rest: rest.join(' && '),
    stopsEarly: bails || runner === 'uvu' || STOPS_EARLY.test(step.text) || GOES_ON[runner]?.test(step.text) === false,
    measuresCoverage: hasThreshold || /\b(nyc|c8)\b|--cov/.test(step.text),
  };
}

async function expand(context: GitContext, tree: string, whole: Step, depth: number): Promise<Step[]> {
  const links = linksOf(whole.text);
  if (!links || links.some((link) => SETS_STATE.test(link)) || depth > DEEPEST_SCRIPT) return [whole];
  const steps: Step[] = [];
  let { folder } = whole;
  for (const text of links) {
    const destination = /^cd ([\w.][\w./-]*)$/.exec(text)?.[1];
    const [, name = '', args = ''] = SCRIPT.exec(text) ?? [];
    // An option of the package manager's own, such as --workspaces, changes which scripts run.
    const isDirect = name && (args === '' || args.startsWith(' -- ') || !/^(npm|pnpm)/.test(text));
    const scripts = isDirect ? await scriptsAt(context, tree, folder) : {};
    if (destination) folder = posix.join(folder, destination);
    else if (!scripts[name]) steps.push({ ...whole, text, folder });
    else {
      for (const script of [scripts[`pre${name}`], scripts[name] + args.replace(/^ -- /, ' '), scripts[`post${name}`]])
        if (script) steps.push(...(await expand(context, tree, { text: script, folder, inScript: true }, depth + 1)));
    }
  }
  return steps;
}

async function scriptsAt(context: GitContext, tree: string, folder: string): Promise<Record<string, string>> {
  const { stdout } = await tryGit(context, ['cat-file', 'blob', `${tree}:${posix.join(folder, 'package.json')}`]);
  return Object.fromEntries(scriptsIn(new TextDecoder().decode(stdout)));
}

function runnerIn(text: string): string | undefined {
  const steps = linksOf(text)?.length === 1 ? stepsOf(text) : [];
  // What `sh -c` runs cannot be parted from it.
  if (/\b(ba|z)?sh -\w*c /.test(text)) return undefined;
  // `pnpm -r` and its like start a runner in each of several packages, so only a bare `pnpm` is dropped.
  return runnerOf(steps[0]?.words.join(' ').replace(/^(pnpm|yarn|php) (?!-)(\S*\/)?/, '') ?? '');
}
