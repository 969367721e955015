import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';

const LAYERS = [
  'grammars',
  'core',
  'audit',
  'system',
  'forge',
  'agents',
  'verify',
  'doctor',
  'protocol',
  'watcher',
  'demo',
  'cli',
  'extension',
  'webview',
];

const imports = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((file) => /\.tsx?$/.test(file) && !file.endsWith('.d.ts'))
  .flatMap((file) =>
    [
      ...readFileSync(join('src', file), 'utf8').matchAll(
        /^(?:import|export|\}).* from '([^']+)';$|\bimport\('([^']+)'\)/gm,
      ),
    ].map(([, named, dynamic]) => {
      const specifier = named ?? dynamic;
      const target = specifier.startsWith('.') ? relative('src', join('src', dirname(file), specifier)) : specifier;
      return { file, layer: file.split(sep)[0], target, local: specifier.startsWith('.') };
    }),
  );
/** The CLIs' descriptors and their registry are plain data, and lie below every layer. */
const levelOf = (path) =>
  /^agents\/(registry|(\w+\/)?descriptor)(\.ts)?$/.test(path) ? -1 : LAYERS.indexOf(path.split(sep)[0]);
const offenders = (isWrong) => imports.filter(isWrong).map(({ file, target }) => `${file} imports ${target}`);

test('every folder is a layer, and imports only those before it', () => {
  expect([...new Set(imports.map(({ layer }) => layer))].sort()).toEqual(LAYERS.toSorted());
  expect(offenders(({ file, target, local }) => local && levelOf(target) > levelOf(file))).toEqual([]);
});

test('core and audit do no I/O', () => {
  expect(
    offenders(
      ({ layer, target }) =>
        ['core', 'audit'].includes(layer) && /^(node:(fs|net|http|os|child_process)|execa|chokidar)/.test(target),
    ),
  ).toEqual([]);
});

test('only the extension imports vscode', () => {
  expect(offenders(({ layer, target }) => target === 'vscode' && layer !== 'extension')).toEqual([]);
});

test('the CLI and the editor reach a watcher only through the protocol', () => {
  const isOutside = ({ layer }) => layer !== 'watcher';
  expect(offenders((each) => each.local && isOutside(each) && each.target.startsWith('watcher/'))).toEqual([]);
});

test('the kernel knows no task logic and no workflow, and what workflows share knows no workflow', () => {
  const levelIn = (path) => ['kernel', 'tasks', 'workflows'].indexOf(/^watcher\/(\w+)\//.exec(`${path}/`)?.[1]);
  expect(offenders(({ file, target }) => levelIn(file) >= 0 && levelIn(target) > levelIn(file))).toEqual([]);
});

test('no workflow imports another', () => {
  const workflowOf = (path) => /^watcher\/workflows\/([\w-]+)\//.exec(`${path}/`)?.[1];
  expect(
    offenders(({ file, target }) => workflowOf(file) && workflowOf(target) && workflowOf(file) !== workflowOf(target)),
  ).toEqual([]);
});

test('no file imports itself by way of others, not even for a type', () => {
  const fileOf = (target) =>
    ['.ts', '.tsx', '/index.ts'].map((end) => target + end).find((file) => existsSync(join('src', file)));
  // Files that import nothing left are taken away, until only cycles and their importers could remain.
  let left = imports.filter(({ local }) => local).map(({ file, target }) => [file, fileOf(target)]);
  for (let before = 0; before !== left.length; ) {
    before = left.length;
    const [importers, imported] = [0, 1].map((side) => new Set(left.map((edge) => edge[side])));
    left = left.filter(([file, target]) => importers.has(target) && imported.has(file));
  }
  expect(left).toEqual([]);
});
