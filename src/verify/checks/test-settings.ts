import { isDeepStrictEqual } from 'node:util';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import * as z from 'zod';
import { isTestPath } from '../../audit/code/file-kinds';
import type { FileChange } from '../../core/audit';
import type { Check } from '../../core/contract';

const FIXTURE = /(^|\/)(_*fixtures?_*|__mocks__|__snapshots__)\//;
const SETTINGS =
  /(^|\/)((vite(st)?|jest|playwright|ava|eslint|nyc)\.(config|setup|workspace)\.[\w.]+|\.(mocharc|eslintrc|nycrc|c8rc|taprc|golangci)(\.\w+)?|\.(eslintignore|coveragerc|flake8|npmrc|rspec)|tsconfig[\w.-]*\.json|biome\.jsonc?|(pytest|tox|mypy)\.ini|\.?(ruff|clippy|nextest)\.toml|bunfig\.toml|phpunit\.xml(\.dist)?|setup\.cfg|conftest\.py)$/;
const TASK_FILES: [RegExp, RegExp][] = [
  [/\bmake\b/, /^(GNUm|M|m)akefile$/],
  [/\bjust\b/, /^[Jj]ustfile$/],
];
const PACKAGE_KEYS = ['scripts', 'jest', 'mocha', 'ava', 'tap', 'nyc', 'c8', 'eslintConfig', 'xo'];
const PYTHON_TOOLS = ['pytest', 'coverage', 'mypy', 'pyright', 'ruff'];
const table = z.record(z.string(), z.unknown()).catch({});

export function isTestOrFixture(path: string): boolean {
  return isTestPath(path) || FIXTURE.test(path);
}

/** A file that says what the checks run or accept, and nothing else. */
export function isCheckSetting(path: string, checks: Check[]): boolean {
  return (
    SETTINGS.test(path) ||
    checks.some(
      ({ command }) =>
        (/\.(ba)?sh$/.test(path) && command.includes(path)) ||
        TASK_FILES.some(([program, file]) => program.test(command) && file.test(path)),
    )
  );
}

/** A manifest with the base's check settings and the work's dependencies. Undefined if those settings are unchanged. */
export function withOldSettings({ path, status, before, after }: FileChange): string | undefined {
  if (status !== 'modified') return undefined;
  if (/(^|\/)package\.json$/.test(path)) {
    const [old, now] = [before, after].map((text) => table.parse(parseJson(text.replace(/^\uFEFF/, ''))));
    // A new script that nothing called before changes no check.
    const scripts = { ...table.parse(now?.scripts), ...table.parse(old?.scripts) };
    const mixed = withKeys(now, { ...old, scripts: now?.scripts || old?.scripts ? scripts : undefined }, PACKAGE_KEYS);
    return mixed && JSON.stringify(mixed, undefined, 2);
  }
  if (!/(^|\/)pyproject\.toml$/.test(path)) return undefined;
  try {
    const [old, now] = [before, after].map((text) => structuredClone(parseToml(text)));
    const tool = withKeys(table.parse(now?.tool), table.parse(old?.tool), PYTHON_TOOLS);
    return tool && stringifyToml({ ...now, tool });
  } catch {
    // The checks themselves will say what is wrong with it.
    return undefined;
  }
}

type Table = Record<string, unknown>;

function withKeys(now: Table = {}, old: Table, keys: string[]): Table | undefined {
  if (keys.every((key) => isDeepStrictEqual(now[key], old[key]))) return undefined;
  return { ...now, ...Object.fromEntries(keys.map((key) => [key, old[key]])) };
}
