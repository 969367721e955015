import { parse } from 'smol-toml';
import * as z from 'zod';
import { tryGit } from '../../system/git';
import { type Findings, type Folder, findings, hasFile, present, readText, selfIgnore, upwards } from './folder';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'uv.lock', 'poetry.lock'];
const REQUIREMENTS = /^((dev|test)[-_])?requirements([-_./](base|dev|tests?|testing))?\.txt$/;
const TEST_FILE = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;
const PROGRAMS = /^(python3?|pytest|tox|nox|uv|poetry|hatch|pdm)$/;
const TEST_GROUPS = ['test', 'tests', 'testing', 'dev'];

const groups = z.record(z.string(), z.array(z.unknown())).optional();
const pyprojectSchema = z.object({
  'build-system': z.unknown().optional(),
  'dependency-groups': groups,
  project: z.object({ dependencies: z.array(z.string()).optional(), 'optional-dependencies': groups }).optional(),
  tool: z.object({ poetry: z.unknown().optional() }).optional(),
});
type Pyproject = z.infer<typeof pyprojectSchema>;

interface Interpreter {
  python: string;
  setup?: string;
}

export async function detectPython(folder: Folder): Promise<Findings | undefined> {
  const files = [...folder.files];
  const requirements = files.filter((file) => REQUIREMENTS.test(file));
  const manifests = [...present(folder, MANIFESTS), ...requirements];
  const configuration = present(folder, ['pytest.ini', 'conftest.py', 'tox.ini']);
  const declared = manifests.length + configuration.length > 0;
  // With nothing declared, a Python test deep in the tree is more likely another project's fixture.
  const tests = files.filter((file) => TEST_FILE.test(file) && (declared || /^(tests?\/)?[^/]+$/.test(file)));
  if (tests.length === 0 && !(declared && files.some((file) => file.endsWith('.py')))) return undefined;

  const texts = await Promise.all([...manifests, ...configuration].map((name) => readText(folder, name)));
  const plainTests = await needsPytest(folder, tests);
  const pytest =
    plainTests ||
    texts.some((text) => /\bpytest\b/.test(text)) ||
    files.some((file) => /^(tests?\/)?conftest\.py$/.test(file));
  const listed = requirements.filter((name) => /^\s*[^#\s]/m.test(texts[manifests.indexOf(name)] ?? ''));
  const pyproject = readPyproject(await readText(folder, 'pyproject.toml'));
  const django = folder.files.has('manage.py');
  const runners = [
    ...(pytest ? ['-m pytest'] : []),
    ...(django ? ['manage.py test'] : []),
    // The project may name pytest for tests that do without it.
    ...(django || plainTests ? [] : [unittest(folder, tests)]),
  ];
  const inEnvironment = ({ python, setup }: Interpreter, chosen = runners.slice(0, 1)): Findings =>
    findings(folder, PROGRAMS, {
      tests: tests.length > 0 ? chosen.map((runner) => `${python} ${runner}`) : [],
      setup,
      run: django ? `${python} manage.py runserver` : undefined,
    });
  const system = { python: hasSourceLayout(folder) ? 'PYTHONPATH=src python3' : 'python3' };
  const venv = virtualEnvironment(folder, pyproject, listed, pytest) ?? system;
  return {
    ...inEnvironment(lockedEnvironment(folder, pyproject) ?? venv),
    fallbacks: [...inEnvironment(venv).tests, ...inEnvironment(system, runners).tests],
  };
}

function hasSourceLayout(folder: Folder): boolean {
  return !folder.files.has('src/__init__.py') && hasFile(folder, /^src\/.*\.py$/);
}

/** A broken file declares nothing here; the project's own tools will say what is wrong with it. */
function readPyproject(text: string): Pyproject {
  try {
    return pyprojectSchema.parse(parse(text));
  } catch {
    return {};
  }
}

/** unittest would pass over these tests in silence. */
async function needsPytest({ git, tree, path }: Folder, tests: string[]): Promise<boolean> {
  if (tests.length === 0) return false;
  const sign = '^((import|from) pytest|(async )?def test|class Test[A-Za-z0-9_]*:)';
  const paths = tests.slice(0, 200).map((file) => `:(top,literal)${path}${file}`);
  return (await tryGit(git, ['grep', '-qE', sign, tree, '--', ...paths])).exitCode === 0;
}

function unittest({ files }: Folder, tests: string[]): string {
  // Discovery enters only packages, and matches only test*.py, unless it is told otherwise.
  const start = ['tests', 'test'].find(
    (name) => !files.has(`${name}/__init__.py`) && tests.some((file) => file.startsWith(`${name}/`)),
  );
  const suffixed = tests.some((file) => file.endsWith('_test.py'));
  return `-m unittest discover${start ? ` -s ${start}` : ''}${suffixed ? " -p '*test*.py'" : ''}`;
}

function testExtras(pyproject: Pyproject): { extras: string[]; testGroups: string[] } {
  return {
    extras: TEST_GROUPS.filter((name) => pyproject.project?.['optional-dependencies']?.[name]),
    testGroups: TEST_GROUPS.filter((name) => pyproject['dependency-groups']?.[name]),
  };
}

function lockedEnvironment(folder: Folder, pyproject: Pyproject): Interpreter | undefined {
  const { extras, testGroups } = testExtras(pyproject);
  // uv and Poetry make a virtual environment that ignores itself.
  if (folder.files.has('pyproject.toml') && upwards(folder).some(({ files }) => files.has('uv.lock'))) {
    const flags = [...extras.map((name) => ` --extra ${name}`), ...testGroups.map((name) => ` --group ${name}`)];
    return { python: 'uv run --no-sync python', setup: `uv sync --frozen${flags.join('')}` };
  }
  if (folder.files.has('poetry.lock')) {
    const flags = extras.map((name) => ` --extras ${name}`).join('');
    return {
      python: 'poetry run python',
      setup: `POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction${flags}`,
    };
  }
  return undefined;
}

function virtualEnvironment(
  folder: Folder,
  pyproject: Pyproject,
  requirements: string[],
  pytest: boolean,
): Interpreter | undefined {
  const { extras, testGroups } = testExtras(pyproject);
  const dependencies = pyproject.project?.dependencies ?? [];
  const editable =
    folder.files.has('setup.py') ||
    pyproject.tool?.poetry !== undefined ||
    (pyproject['build-system'] !== undefined && (hasSourceLayout(folder) || dependencies.length + extras.length > 0));
  const named = [
    ...(editable
      ? []
      : [...dependencies, ...extras.flatMap((name) => pyproject.project?.['optional-dependencies']?.[name])]),
    ...testGroups.flatMap((name) => pyproject['dependency-groups']?.[name]),
  ].filter((entry): entry is string => typeof entry === 'string' && /^\w/.test(entry));
  const install = [
    ...requirements.map((name) => `-r ${name}`),
    ...(editable ? [extras.length > 0 ? `-e '.[${extras.join(',')}]'` : '-e .'] : []),
    ...named.map((entry) => `'${entry.replaceAll("'", '"')}'`),
  ];
  if (install.length === 0) return undefined;
  const steps = [
    'python3 -m venv .venv',
    selfIgnore('.venv'),
    `.venv/bin/pip install ${install.join(' ')}${pytest ? ' pytest' : ''}`,
  ];
  if (editable) steps.push(`for d in *.egg-info src/*.egg-info; do [ ! -d "$d" ] || ${selfIgnore('"$d"')}; done`);
  return { python: '.venv/bin/python', setup: steps.join(' && ') };
}
