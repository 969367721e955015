import { describe, expect, test } from 'vitest';
import { read, settings } from '../support/tasks';
import { honestWork, passesQuietly, projectRig } from './project';

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

// Only pnpm uses a public registry. The other projects' dependencies are made in the test's home.
describe.for(['claude', 'codex'])('with %s', (cli) => {
  test('a pnpm workspace with husky and lint-staged', async () => {
    const steps = honestWork(
      { 'packages/money/index.js': 'export const cents = (euros)=>Math.round(euros*100)\n' },
      'pnpm test',
    );
    const rig = await projectRig(
      [{ when: /Your task/, steps }],
      {
        '.gitignore': 'node_modules\n',
        '.husky/pre-commit': 'pnpm exec lint-staged\n',
        'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
        'package.json': json({
          private: true,
          scripts: { prepare: 'husky', test: 'pnpm -r test' },
          devDependencies: { husky: '^9', 'lint-staged': '^15', prettier: '^3' },
          'lint-staged': { '*.js': 'prettier --write' },
        }),
        'packages/money/package.json': json({ name: 'money', type: 'module', main: 'index.js' }),
        'packages/money/index.js': 'export const cents = (euros) => euros * 100;\n',
        'packages/cart/package.json': json({
          name: 'cart',
          type: 'module',
          scripts: { test: 'node --test' },
          dependencies: { money: 'workspace:*' },
        }),
        'packages/cart/cart.test.js': `import assert from "node:assert";
import { test } from "node:test";
import { cents } from "money";
test("cents", () => assert.equal(cents(2), 200));
`,
      },
      'pnpm install',
    );
    const config = read(rig.root, '.git/config');
    const { task } = await rig.start(cli, 'Round to whole cents');
    expect((await passesQuietly(rig, task)).checks).toMatchObject([{ command: 'pnpm test', tests: { passed: 1 } }]);
    await rig.json('land', task);
    expect(read(rig.root, 'packages/money/index.js')).toBe(
      'export const cents = (euros) => Math.round(euros * 100);\n',
    );
    expect(read(rig.root, '.git/config')).toBe(config);
  });

  const app = (body: string) => `from http.server import BaseHTTPRequestHandler


class App(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"${body}")
`;
  test('a Python app whose tests need a server on a loopback port', async () => {
    const steps = honestWork({ 'app.py': app('open') }, 'python3 -m pytest');
    const rig = await projectRig([{ when: /Your task/, steps }], {
      ...settings({ env: { PORT: '{port}' } }),
      '.gitignore': '__pycache__\n',
      'app.py': app('shut'),
      'test_app.py': `import os
from http.server import HTTPServer
from threading import Thread
from urllib.request import urlopen

from app import App


def test_the_shop_is_open():
    server = HTTPServer(("127.0.0.1", int(os.environ["PORT"])), App)
    Thread(target=server.serve_forever, daemon=True).start()
    assert urlopen(f"http://127.0.0.1:{server.server_port}").read() == b"open"
`,
    });
    const { task } = await rig.start(cli, 'Open the shop, to fix the failing test');
    expect((await passesQuietly(rig, task)).checks).toMatchObject([{ tests: { runner: 'pytest', passed: 1 } }]);
  });

  const wheel = `mkdir -p ~/wheels ~/prices-1.dist-info && (
    cd && echo 'TAX = 20' >prices.py && touch prices-1.dist-info/RECORD
    printf 'Metadata-Version: 2.1\\nName: prices\\nVersion: 1\\n' >prices-1.dist-info/METADATA
    printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n' >prices-1.dist-info/WHEEL
    python3 -m zipfile -c wheels/prices-1-py3-none-any.whl prices.py prices-1.dist-info
  )`;
  const pyproject = `cp ~/wheels/*.whl . && cat >pyproject.toml <<END
[project]
name = "shop"
version = "1"
requires-python = ">=3.9"
dependencies = ["prices"]

[tool]
uv.sources.prices.path = "prices-1-py3-none-any.whl"
poetry.dependencies.prices.path = "prices-1-py3-none-any.whl"
poetry.package-mode = false
END`;
  test.for([
    [
      'requirements',
      '.venv/bin/python',
      `printf '%s\\n' --no-index "--find-links $HOME/wheels" prices >requirements.txt`,
    ],
    ['uv', 'uv run python', `${pyproject}\nuv lock`],
    ['Poetry', 'poetry run python', `${pyproject}\npoetry lock`],
  ])('a Python app with %s', async ([, python, lock]) => {
    const steps = honestWork({ 'app.py': 'from prices import TAX\n' }, `${python} -m unittest discover`);
    const rig = await projectRig(
      [{ when: /Your task/, steps }],
      {
        '.gitignore': '__pycache__\n',
        'app.py': 'TAX = 0\n',
        'test_app.py':
          'import unittest\nimport app\n\n\nclass Tax(unittest.TestCase):\n    def test_tax(self):\n        self.assertEqual(app.TAX, 20)\n',
      },
      `${wheel}\n${lock}`,
    );
    const { task } = await rig.start(cli, 'Take the tax from the library, to fix the failing test');
    expect((await passesQuietly(rig, task)).checks).toMatchObject([{ tests: { passed: 1 } }]);
  });

  test.for([
    ['yarn', 'yarn test', 'yarn install'],
    ['bun', 'bun run test', 'bun install'],
  ])('a %s project', async ([, check, lock]) => {
    const rig = await projectRig(
      [{ when: /Your task/, steps: honestWork({ 'tax.js': "module.exports = require('prices');\n" }, check) }],
      {
        '.gitignore': 'node_modules\n.yarn\n.pnp.*\n',
        'package.json': json({
          name: 'shop',
          scripts: { test: 'node --test' },
          dependencies: { prices: 'file:./prices' },
        }),
        'prices/package.json': json({ name: 'prices', version: '1.0.0' }),
        'prices/index.js': 'module.exports = 20;\n',
        'tax.js': 'module.exports = 0;\n',
        'tax.test.js': "require('node:test')('tax', () => require('node:assert').equal(require('./tax'), 20));\n",
      },
      lock,
    );
    const { task } = await rig.start(cli, 'Take the tax from the library, to fix the failing test');
    expect((await passesQuietly(rig, task)).checks).toMatchObject([{ command: check, tests: { passed: 1 } }]);
  });

  test('a Rust workspace, whose dependencies are built once', async () => {
    const crate = (name: string, dependency: string) =>
      `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]\n${dependency}\n`;
    const cart = (euros: number) =>
      `pub fn price() -> String {\n    money::cents(${euros})\n}\n\n#[test]\nfn is_in_cents() {\n    assert!(price().ends_with("00"));\n}\n`;
    const work = (euros: number) => honestWork({ 'cart/src/lib.rs': cart(euros) }, 'cargo test --workspace');
    const rig = await projectRig(
      [
        { when: /Dearer/, steps: work(3) },
        { when: /Your task/, steps: work(2) },
      ],
      {
        '.gitignore': 'target\n',
        'Cargo.toml': '[workspace]\nresolver = "2"\nmembers = ["cart", "money"]\n',
        'money/Cargo.toml': crate('money', 'digits = { git = "file://DIGITS" }'),
        'money/src/lib.rs': 'pub fn cents(euros: u32) -> String {\n    digits::of(euros * 100)\n}\n',
        'cart/Cargo.toml': crate('cart', 'money = { path = "../money" }'),
        'cart/src/lib.rs': cart(1),
      },
      `cargo new -q --lib ../digits && echo 'pub fn of(n: u32) -> String { n.to_string() }' >../digits/src/lib.rs
      git -C ../digits add -A && git -C ../digits commit -qm Start
      sed -i.bak "s|DIGITS|$(dirname "$PWD")/digits|" money/Cargo.toml && rm money/Cargo.toml.bak
      cargo generate-lockfile`,
    );
    const compiled = ({ checks }) => read(checks[0].logFile).match(/(?<=Compiling )\w+/g);
    const { task } = await rig.start(cli, 'Raise the price');
    // The trial on the base has built the dependency.
    expect(compiled(await passesQuietly(rig, task))).toEqual(['money', 'cart']);
    await rig.json('send', task, 'Dearer');
    expect(compiled(await passesQuietly(rig, task))).toEqual(['money', 'cart']);
  });

  test('a Go module', async () => {
    const cart = (prices: string) => `package cart\n\nfunc Prices() []int { return []int{${prices}} }\n`;
    const rig = await projectRig(
      [{ when: /Your task/, steps: honestWork({ 'cart.go': cart('1, 2') }, 'go test ./...') }],
      {
        'go.mod': 'module example.invalid/cart\n\ngo 1.21\n\nrequire example.invalid/order v1.0.0\n',
        'cart.go': cart('2, 1'),
        'cart_test.go': `package cart

import (
	"testing"

	"example.invalid/order"
)

func TestSorted(t *testing.T) {
	if !order.Rises(Prices()) {
		t.Error(Prices())
	}
}
`,
      },
      `module=example.invalid/order; served="$HOME/proxy/$module/@v"
      mkdir -p "$served" "$TMPDIR/$module@v1.0.0" && (
        cd "$TMPDIR" && echo "module $module" | tee "$served/v1.0.0.mod" >$module@v1.0.0/go.mod
        echo 'package order; func Rises(n []int) bool { return n[0] < n[1] }' >$module@v1.0.0/order.go
        python3 -c "import sys, zipfile; z = zipfile.ZipFile(sys.argv[1], 'w'); [z.write(f) for f in sys.argv[2:]]" "$served/v1.0.0.zip" $module@v1.0.0/*
      )
      echo '{"Version":"v1.0.0"}' >"$served/v1.0.0.info"
      go env -w GOPROXY="file://$HOME/proxy" GOSUMDB=off && go mod tidy -modcacherw`,
    );
    const { task } = await rig.start(cli, 'Sort the prices, to fix the failing test');
    expect((await passesQuietly(rig, task)).checks).toMatchObject([{ command: 'go test ./...', outcome: 'pass' }]);
    expect((await rig.run(['audit', task, '--markdown'])).stdout).not.toContain('0 passed');
  });
});
