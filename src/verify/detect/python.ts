import { parse } from 'smol-toml';
import * as z from 'zod';
import { tryGit } from '../../system/git';
import { type Findings, type Folder, present, readText, selfIgnore } from './folder';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'uv.lock', 'poetry.lock'];
const REQUIREMENTS = /^((dev|test)[-_])?requirements([-_./](base|dev|tests?|testing))?\.txt$/;
const TEST_FILE = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;
const TEST_GROUPS = ['test', 'tests', 'testing', 'dev'];

const groups = z.record(z.string(), z.array(z.unknown())).optional();
const pyprojectSchema = z.object({
  'build-system': z.unknown().optional(),
  'dependency-groups': groups,
  project: z.object({ dependencies: z.array(z.string()).optional(), 'optional-dependencies': groups }).optional(),
  tool: z.object({ poetry: z.unknown().optional() }).optional(),
});
type Pyproject = z.infer<typeof pyprojectSchema>;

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
  const pytest =
    texts.some((text) => /\bpytest\b/.test(text)) ||
    files.some((file) => /^(tests?\/)?conftest\.py$/.test(file)) ||
    (await needsPytest(folder, tests));
  const listed = requirements.filter((name) => /^\s*[^#\s]/m.test(texts[manifests.indexOf(name)] ?? ''));
  const { python, setup } = environment(
    folder,
    readPyproject(await readText(folder, 'pyproject.toml')),
    listed,
    pytest,
  );
  const django = folder.files.has('manage.py');
  const runner = pytest ? '-m pytest' : django ? 'manage.py test' : unittest(folder, tests);
  return {
    test: tests.length > 0 ? `${python} ${runner}` : undefined,
    setup,
    run: django ? `${python} manage.py runserver` : undefined,
    manifests,
  };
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

function environment(
  { files }: Folder,
  pyproject: Pyproject,
  requirements: string[],
  pytest: boolean,
): { python: string; setup?: string } {
  const extras = TEST_GROUPS.filter((name) => pyproject.project?.['optional-dependencies']?.[name]);
  const testGroups = TEST_GROUPS.filter((name) => pyproject['dependency-groups']?.[name]);
  // uv and Poetry make a virtual environment that ignores itself.
  if (files.has('uv.lock')) {
    const flags = [...extras.map((name) => ` --extra ${name}`), ...testGroups.map((name) => ` --group ${name}`)];
    return { python: 'uv run --no-sync python', setup: `uv sync --frozen${flags.join('')}` };
  }
  if (files.has('poetry.lock')) {
    const flags = extras.map((name) => ` --extras ${name}`).join('');
    return {
      python: 'poetry run python',
      setup: `POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction${flags}`,
    };
  }

  const dependencies = pyproject.project?.dependencies ?? [];
  const sourceLayout = [...files].some((file) => /^src\/.*\.py$/.test(file));
  const editable =
    files.has('setup.py') ||
    pyproject.tool?.poetry !== undefined ||
    (pyproject['build-system'] !== undefined && (sourceLayout || dependencies.length + extras.length > 0));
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
  if (install.length === 0) return { python: 'python3' };
  const steps = [
    'python3 -m venv .venv',
    selfIgnore('.venv'),
    `.venv/bin/pip install ${install.join(' ')}${pytest ? ' pytest' : ''}`,
  ];
  if (editable) steps.push(`for d in *.egg-info src/*.egg-info; do [ ! -d "$d" ] || ${selfIgnore('"$d"')}; done`);
  return { python: '.venv/bin/python', setup: steps.join(' && ') };
}
