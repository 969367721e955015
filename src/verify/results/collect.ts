import { mkdir, readdir, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { linesOf } from '../../audit/runner-output';
import { listings } from '../../audit/runner-output/listings';
import type { TestResult, TestSummary } from '../../core/verification';
import type { Environment } from '../../system/environment';
import { removeFolder } from '../../system/folders';
import type { TestPlan } from '../checks/plan';
import { readHandedBack } from '../hooks/hand-back';
import { PRELOAD } from './preload';

const LONGEST_REPORT = 64 * 1024 * 1024;

/** A command and its variables, changed so that the runner lists each test's result in `folder` or in its output. */
export async function askForResults(
  folder: string,
  command: string,
  env: Environment,
  plan: TestPlan | undefined,
): Promise<{ command: string; env: Environment }> {
  await removeFolder(folder);
  await mkdir(folder);
  const asked = { ...env };
  const add = (name: string, value: string): void => {
    asked[name] = [env[name], value].filter(Boolean).join(' ');
  };
  const mayBe = (...runners: string[]): boolean => !plan || runners.includes(plan.runner);
  if (mayBe('jest', 'vitest', 'mocha')) {
    await writeFile(join(folder, 'preload.cjs'), PRELOAD);
    add('NODE_OPTIONS', `--require ${JSON.stringify(await realpath(join(folder, 'preload.cjs')))}`);
  }
  const junit = JSON.stringify(join(folder, 'pytest.xml'));
  if (mayBe('pytest')) add('PYTEST_ADDOPTS', `--junitxml=${junit} -o junit_family=xunit1`);
  if (plan?.runner === 'go test') add('GOFLAGS', '-v');
  const isUnittest = plan?.runner === 'unittest' && / -m unittest[^|&]*$/.test(command);
  return { command: isUnittest ? command.replace(/ -m unittest( discover)?/, '$& -v') : command, env: asked };
}

/** Undefined unless every test that the summary counts is listed, as a part would make the rest look lost. */
export async function readResults(
  folder: string,
  output: string,
  tests: TestSummary | undefined,
  clean: (text: string) => string,
): Promise<TestResult[] | undefined> {
  const names = (await readdir(folder).catch(() => [])).filter((name) => /\.(json|xml)$/.test(name)).sort();
  const reported = await Promise.all(names.map((name) => readReport(join(folder, name), clean)));
  await removeFolder(folder);
  const listed = tests?.runner.split(' + ').flatMap((runner) => listings[runner]?.(linesOf(output), tests) ?? []) ?? [];
  const results = [...reported.flat(), ...listed];
  const counted = tests ? tests.passed + Math.min(tests.failed, tests.failing.length) : 1;
  return results.length >= counted && !tests?.failuresOnly ? results : undefined;
}

async function readReport(path: string, clean: (text: string) => string): Promise<TestResult[]> {
  const text = clean((await readHandedBack(path, LONGEST_REPORT))?.toString() ?? '');
  const { readJestReport, readPytestReport } = await import('./reports');
  try {
    return path.endsWith('.xml') ? readPytestReport(text) : readJestReport(text);
  } catch {
    // The runner was stopped while it wrote. Its tests are then missing from the count.
    return [];
  }
}
