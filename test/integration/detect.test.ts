import { execa } from 'execa';
import { expect, test } from 'vitest';
import { detectProject } from '../../src/verify/detect';
import { testRepository } from '../support/repository';

const manifest = (fields) =>
  JSON.stringify({ scripts: { test: 'vitest' }, devDependencies: { vitest: '4' }, ...fields });
const node = (fields, files = {}) => ({ 'package.json': manifest(fields), '.gitignore': 'node_modules\n', ...files });
const plainTest = 'def test_a(): pass\n';
const unitTest = 'import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n';
const venv = "python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install";
const pnpmWorkspace = { 'pnpm-workspace.yaml': "packages:\n  - 'libs/**'\n", 'pnpm-lock.yaml': '' };
const workflow = (...runs) => JSON.stringify({ jobs: { test: { steps: runs.map((run) => ({ run })) } } });

test.each([
  ['npm', node({}, { 'package-lock.json': '' }), ['npm test'], 'npm ci'],
  ['npm with no lock file', node({}), ['npm test'], 'npm install --no-package-lock'],
  [
    'nothing to install, and a BOM',
    { 'package.json': `\uFEFF${manifest({ devDependencies: {} })}` },
    ['npm test'],
    undefined,
  ],
  [
    "npm's placeholder",
    node({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }),
    [],
    'npm install --no-package-lock',
  ],
  ['a script that cannot fail', { 'package.json': '{"scripts":{"test":"echo none"}}' }, [], undefined],
  ['a broken package.json', { 'package.json': '[' }, [], undefined],
  ['pnpm', node({}, { 'pnpm-lock.yaml': '' }), ['pnpm test'], 'pnpm install --frozen-lockfile'],
  [
    'a declared manager',
    node({ packageManager: 'pnpm@9.0.0' }, { 'yarn.lock': '' }),
    ['pnpm test'],
    'pnpm install --no-lockfile',
  ],
  ['Yarn 1', node({}, { 'yarn.lock': '' }), ['yarn test'], 'yarn install --frozen-lockfile'],
  ['Yarn 4', node({ packageManager: 'yarn@4.1.0' }, { 'yarn.lock': '' }), ['yarn test'], 'yarn install --immutable'],
  ['Bun', node({}, { 'bun.lock': '' }), ['bun run test'], 'bun install --frozen-lockfile'],
  ['bare pytest', { 'tests/test_a.py': plainTest }, ['python3 -m pytest'], undefined],
  ['unittest', { 'tests/test_a.py': unitTest }, ['python3 -m unittest discover -s tests'], undefined],
  [
    'requirements',
    { 'requirements.txt': 'flask\n', 'test_a.py': plainTest },
    ['.venv/bin/python -m pytest'],
    `${venv} -r requirements.txt pytest`,
  ],
  [
    'pyproject alone',
    { 'pyproject.toml': '[project]\ndependencies=["a>=1"]', 'test_a.py': unitTest },
    ['.venv/bin/python -m unittest discover'],
    `${venv} 'a>=1'`,
  ],
  [
    'uv',
    { 'uv.lock': '', 'pyproject.toml': '[project.optional-dependencies]\ntest=["pytest"]', 'test_a.py': unitTest },
    ['uv run --no-sync python -m pytest'],
    'uv sync --frozen --extra test',
  ],
  [
    'Poetry',
    { 'poetry.lock': '', 'test_a.py': plainTest },
    ['poetry run python -m pytest'],
    'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction',
  ],
  ['a Python fixture', { 'test/fixtures/app/test_a.py': plainTest }, [], undefined],
  ['Cargo', { 'Cargo.toml': '[package]' }, ['cargo test --no-fail-fast'], undefined],
  [
    'a Cargo workspace',
    { 'Cargo.toml': '[workspace]', 'Cargo.lock': 'source = "registry"' },
    ['cargo test --workspace --no-fail-fast'],
    'cargo fetch --locked',
  ],
  [
    'Go, with make around it',
    { 'go.mod': '', 'go.sum': '', Makefile: 'test:\n\tgo test\n' },
    ['go test ./...'],
    'go mod download',
  ],
  ['make', { Makefile: 'test := no\nall check: a\n' }, ['make check'], undefined],
  [
    'projects one level down',
    { 'web/package.json': manifest(), 'web/.gitignore': 'node_modules', 'api/go.mod': '', 'examples/go.mod': '' },
    ['cd api && go test ./...', 'cd web && npm test'],
    '(cd web && npm install --no-package-lock)',
  ],
  [
    'projects further down',
    { 'apps/shop/api/go.mod': '', "apps/it's mine/Cargo.toml": '' },
    [`cd "apps/it's mine" && cargo test --no-fail-fast`, 'cd apps/shop/api && go test ./...'],
    undefined,
  ],
  [
    'npm workspaces two levels down',
    node({ scripts: {}, workspaces: ['src/*'] }, { 'package-lock.json': '', 'src/a/package.json': manifest() }),
    ['npm test --workspaces --if-present'],
    'npm ci',
  ],
  [
    'a pnpm workspace',
    node({ scripts: {} }, { ...pnpmWorkspace, 'libs/ui/a/package.json': manifest() }),
    ['pnpm -r --no-bail test'],
    'pnpm install --frozen-lockfile',
  ],
  [
    'CMake, beside a make target that runs a demo',
    {
      'CMakeLists.txt': 'option(X_BUILD_TESTS "Tests" OFF)',
      'tests/CMakeLists.txt': 'enable_testing()',
      Makefile: 'test: demo\n',
    },
    [
      'cmake -S . -B build -DX_BUILD_TESTS=ON && cmake --build build --parallel 4 && ctest --test-dir build --output-on-failure',
    ],
    "mkdir -p build && echo '*' > build/.gitignore",
  ],
  ['CMake with no tests', { 'CMakeLists.txt': 'project(a)' }, [], undefined],
  [
    'Gradle',
    { gradlew: '', 'settings.gradle.kts': '', 'app/build.gradle.kts': '' },
    ['./gradlew test --continue --no-daemon --console=plain'],
    undefined,
  ],
  ['Maven', { 'pom.xml': '', 'core/pom.xml': '' }, ['mvn --batch-mode --fail-at-end test'], undefined],
  ['.NET', { 'Shop.sln': '', 'A/A.csproj': 'xunit' }, ['dotnet test Shop.sln'], 'dotnet restore Shop.sln'],
  [
    'Ruby',
    { Gemfile: '', 'spec/a_spec.rb': '', '.gitignore': '/vendor/bundle\r\n' },
    ['BUNDLE_PATH=vendor/bundle bundle exec rspec'],
    'BUNDLE_PATH=vendor/bundle bundle install',
  ],
  [
    'PHP',
    { 'composer.json': '{}', 'phpunit.xml.dist': '', '.gitignore': 'vendor/\n' },
    ['vendor/bin/phpunit'],
    'composer install --no-interaction',
  ],
  ['just', { justfile: 'x := "a"\ncheck name:\n  a\ntest *args: build\n  b\n' }, ['just test'], undefined],
  [
    'a command that only CI names, after its build',
    {
      '.github/workflows/ci.yml': workflow(
        'sudo apt-get install zig',
        'zig build',
        'zig build test',
        'make deploy-test',
      ),
    },
    ['zig build && zig build test'],
    undefined,
  ],
  [
    "a command that only the agents' instructions name",
    { 'AGENTS.md': 'Use `./run-tests.sh $FILE` for one file, or:\r\n```sh\r\n$ ./run-tests.sh # all\r\n```\r\n' },
    ['./run-tests.sh'],
    undefined,
  ],
  [
    'benchmarks, which are no tests',
    { 'benchmarks/go.mod': '', '.github/workflows/ci.yml': workflow('go test -bench=. ./...') },
    [],
    undefined,
  ],
  ['a broken workflow', { '.github/workflows/ci.yml': 'jobs: [' }, [], undefined],
])('%s', async (_name, files, checks, setup) => {
  const { context } = testRepository(files);
  const project = await detectProject(context, 'HEAD');
  expect([project.checks.map(({ command }) => command), project.setup]).toEqual([checks, setup]);
});

test('a script is tried without its linter, but never without some of its tests', async () => {
  const scripts = {
    test: 'npm run lint && npm run test:unit && c8 mocha api',
    lint: 'eslint .',
    'test:unit': 'NODE_ENV=test jest',
  };
  const { context } = testRepository(node({ scripts }, { 'AGENTS.md': 'Run `npm run test:unit`.' }));
  const [{ candidates }] = (await detectProject(context, 'HEAD')).suites;
  expect(candidates.map(({ command }) => command)).toEqual([
    'npm test',
    'npm run test:unit && npx --no -- c8 mocha api',
  ]);
});

test('names the manifests and the run command, from the tree and not the checkout', async () => {
  const { context, root, write } = testRepository(
    node({ workspaces: ['p/*'], scripts: { dev: 'vite' } }, { 'package-lock.json': '', 'p/a/package.json': '{}' }),
  );
  write({ 'package.json': null });
  expect(await detectProject({ ...context, cwd: `${root}/p` }, 'HEAD')).toMatchObject({
    manifests: ['p/a/package.json', 'package-lock.json', 'package.json'],
    run: 'npm run dev',
  });
});

test("npm's set-up and check run, and leave nothing in the diff", async () => {
  const { context, root, env, git } = testRepository({
    'package.json': JSON.stringify({
      scripts: { test: `node -p "require('local')"` },
      dependencies: { local: 'file:lib' },
    }),
    'lib/package.json': '{"name":"local","version":"1.0.0"}',
    'lib/index.js': 'module.exports = "installed"',
  });
  const { setup, checks } = await detectProject(context, 'HEAD');
  const options = { shell: true, cwd: root, env: { ...env, npm_config_offline: 'true' }, extendEnv: false };
  expect((await execa(`${setup} && ${checks[0].command}`, options)).stdout).toContain('installed');
  expect(git('status', '--porcelain')).toBe('');
});

test('a subfolder has its own checks, and the rest of the repository is checked when it is touched', async () => {
  const { context } = testRepository(
    node({}, { ...pnpmWorkspace, 'libs/a/package.json': manifest(), 'libs/a/src/a.js': '', 'api/go.mod': '' }),
  );
  expect(await detectProject(context, 'HEAD', 'libs/a/src')).toMatchObject({
    setup: 'pnpm install --frozen-lockfile',
    checks: [
      { command: 'cd libs/a && pnpm test' },
      { command: 'pnpm test', paths: ['!libs/a/**'] },
      { command: 'cd api && go test ./...', paths: ['api/**'] },
    ],
  });
});
