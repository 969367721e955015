import { parse } from 'jsonc-parser';
import picomatch from 'picomatch';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import {
  anyLineMatches,
  chain,
  type Findings,
  type Folder,
  hasFile,
  hideOutput,
  present,
  readText,
  stepIn,
  upwards,
  within,
} from './folder';

const table = z.record(z.string(), z.unknown()).catch({});
const packageList = z.object({ packages: z.array(z.string()) }).transform(({ packages }) => packages);
const manifestSchema = z.object({
  packageManager: z.string().catch(''),
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  workspaces: z.union([z.array(z.string()), packageList]).catch([]),
});
type Package = z.infer<typeof manifestSchema> & { folder: Folder };

/** `locked` and `unlocked` both install without writing a lock file. `each` runs every workspace's tests. */
const npm = {
  name: 'npm',
  locks: ['package-lock.json', 'npm-shrinkwrap.json'],
  locked: 'ci',
  unlocked: 'install --no-package-lock',
  exec: 'npx --no',
  each: 'npm test --workspaces --if-present',
};
const frozen = { locked: 'install --frozen-lockfile', unlocked: 'install --no-lockfile' };
// Yarn 1's own `workspaces run` fails on a package that has no tests.
const yarn = { ...frozen, name: 'yarn', locks: ['yarn.lock'], exec: 'yarn run', each: npm.each };
const modernYarn = {
  ...yarn,
  locked: 'install --immutable',
  unlocked: 'install --immutable',
  each: 'yarn workspaces foreach --all run test',
};
const managers = [
  { ...frozen, name: 'pnpm', locks: ['pnpm-lock.yaml'], exec: 'pnpm exec', each: 'pnpm -r --no-bail test' },
  yarn,
  {
    ...frozen,
    name: 'bun',
    locks: ['bun.lock', 'bun.lockb'],
    unlocked: 'install --no-save',
    exec: 'bun run',
    each: "bun run --filter '*' test",
  },
  npm,
];
type Manager = typeof npm;

/** A script that only prints, as npm's placeholder does, tests nothing. */
const NO_TEST = /^\s*(?:(?:echo\b[^&|;]*|true|:|exit \d)\s*(?:&&|;)?\s*)?(?:exit \d\s*)?$/;
const OTHER_TEST_SCRIPT = /^(tests|unit|(test|ci)[:_-](ci|all|run|once|unit|node|tests?))$/;
const NAMES_A_RUNNER = /(^|\s)(vitest|jest|mocha|ava|tap|tape|uvu|jasmine|node .*--test)(\s|$)/;
const PROGRAMS = /^(npm|npx|pnpm|yarn|bun|bunx|node)$/;

export async function detectJavaScript(folder: Folder): Promise<Findings | undefined> {
  if (!folder.files.has('package.json')) return undefined;
  const [own, ...above] = await Promise.all([
    readPackage(folder),
    ...upwards(folder)
      .slice(1)
      .filter(({ files }) => files.has('package.json'))
      .map(readPackage),
  ]);
  const root = above.findLast((each) => hasMember(each, folder)) ?? own;
  const manager = managerOf(root);
  const setup = await installCommand(root, manager);
  const { scripts } = own;
  const others = Object.keys(scripts)
    .filter((name) => OTHER_TEST_SCRIPT.test(name) && !NO_TEST.test(scripts[name] ?? ''))
    .map((name) => `${manager.name} run ${name}`);
  const main = (await mainTest(own, manager)) ?? others[0];
  const builder = [own, root].filter((each) => each.scripts.build);
  const builds = builder.map((each) => stepIn(each.folder, `${manager.name} run build`));
  const tests = main ? [undefined, ...new Set(builds)].map((build) => chain(build, within(folder, main)) ?? '') : [];
  // The script may fail in a linter or a size limit before it reaches its tests.
  const steps = (scripts.test ?? '').split('&&').map((step) => step.trim());
  const testSteps = steps.length > 1 ? steps.flatMap((step) => asTestCommand(step, own, manager) ?? []) : [];
  const runners = chain(...testSteps) ?? [];
  const start = ['dev', 'start'].find((script) => scripts[script]);
  return {
    programs: PROGRAMS,
    tests: tests.map((command) => ({ command, setup })),
    fallbacks: others.concat(runners).map((command) => ({ command: within(folder, command), setup })),
    parts: testSteps.length > 1 ? testSteps.map((command) => within(folder, command)) : [],
    setup,
    run: start && within(folder, `${manager.name} run ${start}`),
    includesSubfolders: own.workspaces.length > 0,
  };
}

/** A step of a script as it is typed outside it, if the step runs a test runner, itself or through another script. */
function asTestCommand(step: string, { scripts }: Package, manager: Manager): string | undefined {
  const words = step.replace(/^(npm|pnpm|yarn|bun|npx)( exec| run)? /, '');
  const script = words !== step && Object.hasOwn(scripts, words) ? scripts[words] : undefined;
  if (script !== undefined) return NAMES_A_RUNNER.test(script) ? `${manager.name} run ${words}` : undefined;
  if (!NAMES_A_RUNNER.test(words)) return undefined;
  return /^(node |\w+=)/.test(words) ? words : `${manager.exec} ${manager === npm ? '-- ' : ''}${words}`;
}

async function readPackage(folder: Folder): Promise<Package> {
  const [json, yaml] = await Promise.all([readText(folder, 'package.json'), readText(folder, 'pnpm-workspace.yaml')]);
  const manifest = manifestSchema.parse(table.parse(parse(json)));
  const listed = yaml ? packageList.safeParse(parseDocument(yaml).toJS()).data : undefined;
  const workspaces = (listed ?? manifest.workspaces).map((glob) => glob.replace(/^\.\/|\/$/g, '')).filter(Boolean);
  return { ...manifest, workspaces, folder };
}

function hasMember({ workspaces, folder }: Package, member: Folder): boolean {
  const globs = workspaces.filter((glob) => !glob.startsWith('!'));
  const ignore = workspaces.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  return picomatch(globs, { ignore })(member.path.slice(folder.path.length, -1));
}

function managerOf({ packageManager, folder }: Package): Manager {
  const manager =
    managers.find(({ name }) => packageManager.startsWith(`${name}@`)) ??
    managers.find(({ locks }) => present(folder, locks).length > 0) ??
    (folder.files.has('pnpm-workspace.yaml') ? managers[0] : undefined) ??
    npm;
  const isModern = manager === yarn && (folder.files.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager));
  return isModern ? modernYarn : manager;
}

async function installCommand(root: Package, manager: Manager): Promise<string | undefined> {
  const { folder, workspaces, dependencies, devDependencies, optionalDependencies } = root;
  const install = `${manager.name} ${present(folder, manager.locks).length > 0 ? manager.locked : manager.unlocked}`;
  if (manager === modernYarn) return stepIn(folder, install);
  const packages = Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies });
  if (workspaces.length + packages.length === 0) return undefined;
  return stepIn(folder, chain(install, await hideOutput(folder, 'node_modules')) ?? install);
}

async function mainTest({ folder, scripts, workspaces }: Package, manager: Manager): Promise<string | undefined> {
  const isBun = manager.name === 'bun';
  // `bun test` is Bun's own runner, not the script.
  if (!NO_TEST.test(scripts.test ?? '')) return isBun ? 'bun run test' : `${manager.name} test`;
  const members = workspaces.filter((glob) => !glob.startsWith('!')).map((glob) => `${glob}/package.json`);
  if (members.length > 0 && (await anyLineMatches(folder, '"test" *: *"', members))) return manager.each;
  return isBun && hasFile(folder, /[._](test|spec)\.[jt]sx?$/) ? 'bun test' : undefined;
}
