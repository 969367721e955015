import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { everyNamed, type Findings, type Folder, present, readText, selfIgnore } from './folder';

const table = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  packageManager: z.string().catch(''),
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  workspaces: z.unknown().optional(),
});

/** `locked` and `unlocked` both install without writing a lock file. */
const npm = {
  name: 'npm',
  locks: ['package-lock.json', 'npm-shrinkwrap.json'],
  locked: 'ci',
  unlocked: 'install --no-package-lock',
};
const managers = [
  { name: 'pnpm', locks: ['pnpm-lock.yaml'], locked: 'install --frozen-lockfile', unlocked: 'install --no-lockfile' },
  { name: 'yarn', locks: ['yarn.lock'], locked: 'install --frozen-lockfile', unlocked: 'install --no-lockfile' },
  { name: 'bun', locks: ['bun.lock', 'bun.lockb'], locked: 'install --frozen-lockfile', unlocked: 'install --no-save' },
  npm,
];
const CONFIGURATION = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'pnpm-workspace.yaml', 'bunfig.toml'];
/** A script that only prints, as npm's placeholder does, tests nothing. */
const NO_TEST = /^\s*(?:(?:echo\b[^&|;]*|true|:|exit \d)\s*(?:&&|;)?\s*)?(?:exit \d\s*)?$/;

export async function detectJavaScript(folder: Folder): Promise<Findings | undefined> {
  if (!folder.files.has('package.json')) return undefined;
  const manifest = manifestSchema.parse(table.parse(parse(await readText(folder, 'package.json'))));
  const { packageManager, scripts } = manifest;
  const manager =
    managers.find(({ name }) => packageManager.startsWith(`${name}@`)) ??
    managers.find(({ locks }) => present(folder, locks).length > 0) ??
    npm;
  const locks = present(folder, manager.locks);
  const workspace = manifest.workspaces !== undefined || folder.files.has('pnpm-workspace.yaml');
  const packages = { ...manifest.dependencies, ...manifest.devDependencies, ...manifest.optionalDependencies };
  const modernYarn =
    manager.name === 'yarn' && (folder.files.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager));

  let setup: string | undefined;
  if (modernYarn) setup = 'yarn install --immutable';
  else if (workspace || Object.keys(packages).length > 0) {
    setup = `${manager.name} ${locks.length > 0 ? manager.locked : manager.unlocked}`;
    const ignored = /^(\*\*)?\/?node_modules\b/m.test(await readText(folder, '.gitignore'));
    if (!ignored) setup += ` && mkdir -p node_modules && ${selfIgnore('node_modules')}`;
  }
  const start = ['dev', 'start'].find((script) => scripts[script]);
  return {
    test: testCommand(folder, manager.name, scripts.test ?? ''),
    setup,
    run: start && `${manager.name} run ${start}`,
    manifests: [
      'package.json',
      ...locks,
      ...present(folder, CONFIGURATION),
      ...(workspace ? everyNamed(folder, 'package.json') : []),
    ],
    workspace,
  };
}

function testCommand({ files }: Folder, manager: string, script: string): string | undefined {
  // `bun test` is Bun's own runner, not the script.
  if (!NO_TEST.test(script)) return manager === 'bun' ? 'bun run test' : `${manager} test`;
  return manager === 'bun' && [...files].some((file) => /[._](test|spec)\.[jt]sx?$/.test(file))
    ? 'bun test'
    : undefined;
}
