// Installs what is missing, and says so: node scripts/ensure.mjs [packages] [unlinked] [tools] [tmux] [gh] [editor]
// It runs before any npm package is there, so it uses only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as editors from './editors.mjs';

const { findProgram } = editors;
const conda = findProgram('micromamba', 'mamba', 'conda');
const say = (text) => console.error(`Set-up: ${text}`);
const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {});

function fail(text) {
  say(text);
  process.exit(2);
}

/** Output goes to stderr, so that `npm run demo -- --json` keeps stdout to itself. */
function run(program, ...args) {
  say(`running ${[program, ...args].join(' ')}`);
  const { status } = spawnSync(program, args, { stdio: ['inherit', 2, 2] });
  return status === 0;
}

function packages() {
  const locked = readJson('package-lock.json').packages;
  const stale = Object.keys(readJson('package.json').devDependencies)
    .map((name) => `node_modules/${name}`)
    .some((folder) => readJson(`${folder}/package.json`).version !== locked[folder]?.version);
  // Under `npm install -g GIT-URL` this npm inherits --global, and would install nothing here.
  if (stale && !run('npm', 'ci', '--include=dev', '--global=false', '--location=project', '--no-audit', '--no-fund'))
    fail('npm could not install the packages.');
}

/**
 * For `npm install -g GIT-URL`, npm prepares a temporary clone with a second npm, which inherits --global and links the
 * clone into place. The package would be unpacked through that link, and then deleted with the clone.
 */
function unlinked() {
  const { npm_config_global_prefix: prefix, npm_config_cache: cache, _PACOTE_NO_PREPARE_: inSecondNpm } = process.env;
  if (inSecondNpm || !prefix || !existsSync(cache) || !process.cwd().startsWith(realpathSync(cache))) return;
  const installed = join(prefix, 'lib/node_modules', readJson('package.json').name);
  if (!existsSync(installed) || realpathSync(installed) !== process.cwd()) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

const INSTALL = {
  'apt-get': ['install', '-y', '--no-install-recommends'],
  dnf: ['install', '-y'],
  pacman: ['-S', '--needed', '--noconfirm'],
  zypper: ['install', '-y'],
  apk: ['add'],
  brew: ['install'],
};

function installFromSystem(names) {
  if (names.length === 0) return;
  say(`missing: ${names.join(', ')}`);
  const manager = Object.keys(INSTALL).find((name) => findProgram(name));
  const byHand = `Install ${names.join(', ')} yourself, then run this again.`;
  if (!manager) fail(`no known package manager was found. ${byHand}`);
  const asRoot = manager === 'brew' || process.getuid() === 0 ? [] : ['sudo'];
  // A stale source may fail while the others still serve the packages.
  if (manager === 'apt-get') run(...asRoot, manager, 'update', '-qq');
  if (!run(...asRoot, manager, ...INSTALL[manager], ...names)) fail(`${manager} failed. ${byHand}`);
}

function tools() {
  const wanted = {
    git: 'git',
    tmux: 'tmux',
    ...(process.platform === 'linux' && { bwrap: 'bubblewrap', socat: 'socat', zsh: 'zsh' }),
  };
  installFromSystem(Object.entries(wanted).flatMap(([program, name]) => (findProgram(program) ? [] : name)));
}

/** The UI tests drive code-server in a browser. The in-host tests prefer a desktop VS Code. */
async function editor() {
  installFromSystem(editors.findChromium() ? [] : ['chromium']);
  mkdirSync(editors.cache, { recursive: true });
  if (!editors.findCodeServer()) {
    if (conda) installFromConda(`code-server=${editors.CODE_SERVER_VERSION}`, editors.condaPrefix);
    else buildCodeServer();
  }
  if (!editors.hasDisplay) say('there is no display, so the in-host tests run on code-server.');
  else if (!editors.findDesktop()) await downloadDesktop();
}

/** Its makers' npm package. Its own install script would download from GitHub, so its steps are taken here. */
function buildCodeServer() {
  installFromSystem(
    Object.entries({ make: 'make', 'c++': 'g++', python3: 'python3' }).flatMap(([program, name]) =>
      findProgram(program) ? [] : name,
    ),
  );
  const { npmPrefix, npmCodeServer: root } = editors;
  const vscode = join(root, 'lib/vscode');
  const npm = (folder, ...args) => run('npm', '--prefix', folder, '--no-audit', '--no-fund', ...args);
  const install = (folder, ...args) => npm(folder, 'install', '--omit=dev', '--ignore-scripts', ...args);
  process.env.npm_config_build_from_source = 'true';
  const built =
    install(npmPrefix, `code-server@${editors.NPM_CODE_SERVER_VERSION}`) &&
    install(vscode) &&
    install(join(vscode, 'extensions')) &&
    npm(npmPrefix, 'rebuild', 'argon2') &&
    npm(vscode, 'rebuild', '@vscode/spdlog', 'native-watchdog', '@vscode/native-watchdog') &&
    // Its postinstall step only serves its own developers, and fails.
    npm(join(vscode, 'node_modules/node-pty'), 'run', 'install', '--ignore-scripts');
  if (!built) fail('code-server could not be built. With micromamba installed, a ready one is taken from conda-forge.');
  writeFileSync(editors.npmBuiltRecord, '');
}

function tmux() {
  if (editors.findCurrentTmux()) return;
  if (conda) installFromConda(`tmux=${editors.TMUX_VERSION}`, editors.tmuxPrefix);
  else say(`without micromamba there is no tmux ${editors.TMUX_VERSION}, so all tests run on this system's tmux.`);
}

/** Debian's gh is years behind Homebrew's, and the tests run on both. */
function gh() {
  installFromSystem(findProgram('gh') ? [] : ['gh']);
  if (editors.findCurrentGh()) return;
  if (conda) installFromConda(`gh=${editors.GH_VERSION}`, editors.ghPrefix);
  else say(`without micromamba there is no gh ${editors.GH_VERSION}, so all tests run on this system's gh.`);
}

function installFromConda(spec, prefix) {
  if (!run(conda, 'create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec))
    fail(`${spec} could not be installed.`);
}

async function downloadDesktop() {
  say('downloading a desktop VS Code');
  const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
  try {
    writeFileSync(editors.desktopRecord, await downloadAndUnzipVSCode({ cachePath: editors.cache }));
  } catch (error) {
    say(`the download failed (${error.message}), so the in-host tests run on code-server.`);
  }
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) fail(`Node 20.19 or later is needed, and this is ${process.version}.`);
if (process.platform === 'win32') fail('Pair Watch needs tmux, which native Windows lacks. Run this inside WSL 2.');
for (const step of process.argv.slice(2)) await { packages, unlinked, tools, tmux, gh, editor }[step]();
