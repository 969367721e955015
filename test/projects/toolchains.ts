import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execaSync } from 'execa';
import which from 'which';
import { cache } from '../../scripts/editors.mjs';

const has = (program: string) => which.sync(program, { nothrow: true });
const works = (program: string, ...args: string[]) => !execaSync(program, args, { reject: false }).failed;

function install(what: string, program: string, ...args: string[]) {
  console.error(`Set-up: installing ${what} with ${[program, ...args].join(' ')}`);
  if (!has(program)) throw new Error(`${what} is missing, and so is ${program}. Install either, then run this again.`);
  execaSync(program, args, { stdio: 'inherit' });
}

function fromConda(program: string, name: string) {
  const prefix = join(cache, name);
  const source = ['--override-channels', '-c', 'conda-forge', name];
  if (!existsSync(join(prefix, 'bin', program)))
    install(program, 'micromamba', 'create', '-yq', '-p', prefix, ...source);
  return join(prefix, 'bin');
}

function fromApt(what: string, ...names: string[]) {
  const apt = ['apt-get', 'install', '-y', ...names];
  const [program, ...args] = process.getuid() === 0 ? apt : ['sudo', ...apt];
  install(what, program, ...args);
}

function fromNpm(program: string, name: string) {
  const folder = join(cache, program, 'node_modules', '.bin');
  if (!existsSync(join(folder, program))) install(program, 'npm', 'install', '--prefix', join(cache, program), name);
  return folder;
}

/** Installs the toolchains that are missing and puts them on PATH. */
export default function setup() {
  const added = [
    !has('go') && fromConda('go', 'go-nocgo'),
    !has('cargo') && fromConda('cargo', 'rust'),
    !has('uv') && fromConda('uv', 'uv'),
    !has('pnpm') && fromNpm('pnpm', 'pnpm@12'),
    !has('yarn') && fromNpm('yarn', '@yarnpkg/cli-dist@4'),
    !has('bun') && fromNpm('bun', 'bun@1'),
  ];
  // Last, as Poetry brings a Python of its own.
  const poetry = !has('poetry') && fromConda('poetry', 'poetry');
  process.env.PATH = [...added, process.env.PATH, poetry].filter(Boolean).join(delimiter);
  // The tests' homes are empty, and rustup and pyenv would look there.
  process.env.RUSTUP_HOME ??= join(homedir(), '.rustup');
  if (!works('python3', '-m', 'pytest', '--version')) fromApt('pytest', 'python3-pytest', 'python3-venv');
  if (!has('git-crypt')) fromApt('git-crypt', 'git-crypt');
}
