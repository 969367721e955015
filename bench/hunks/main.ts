// Times the evidence on hunks for real commits: node scripts/run-ts.mjs bench/hunks/main.ts CLONES_FOLDER [NAME]...
import { mkdir, mkdtemp } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describeHunk, placeOfHunk } from '../../src/core/receipt';
import type { Environment } from '../../src/system/environment';
import { removeFolder } from '../../src/system/folders';
import { findRepository, git } from '../../src/system/git';
import { placesFor } from '../../src/system/places';
import { CheckoutRunner } from '../../src/verify/checkout/checkout-runner';
import { attempt } from '../../src/verify/checks/job';
import { tryHunks } from '../../src/verify/hunks';
import type { RunSettings } from '../../src/verify/repo-context';

/** A clone named OWNER+NAME, a commit that changes source and a test, its check, and a set-up if not the detected one. */
const COMMITS: [string, string, string, string?][] = [
  ['hukkin+tomli', '9eb2125', 'PYTHONPATH=src python3 -m unittest', ''],
  ['more-itertools+more-itertools', 'd992be0', 'python3 -m pytest tests/test_recipes.py', ''],
  ['rapidfuzz+strsim-rs', '20e3bdd', 'cargo test --no-fail-fast'],
  ['julienschmidt+httprouter', 'fe77dd0', 'go test ./...'],
  ['expressjs+express', '18e5985b', 'npm test'],
];

const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
const [clones = '', ...only] = process.argv.slice(2);
for (const [name, commit, command, setup] of COMMITS.filter(([each]) => only.length === 0 || only.includes(each))) {
  const home = await mkdtemp('/var/tmp/pair-watch-hunks-');
  const tools = { RUSTUP_HOME: join(homedir(), '.rustup'), PYENV_ROOT: join(homedir(), '.pyenv') };
  const passed = Object.entries(process.env).filter(([key]) => /^(PATH|SSL_CERT_FILE|NODE_EXTRA_CA_CERTS)$/.test(key));
  const env = { ...tools, ...Object.fromEntries(passed), HOME: home } as Environment;
  await git({ cwd: home, env }, ['clone', '-q', join(clones, name), 'clone']);
  const context = { cwd: join(home, 'clone'), env };
  const [base = '', tree = ''] = (await git(context, ['rev-parse', `${commit}^`, `${commit}^{tree}`])).split('\n');
  const { repository } = await findRepository(context);
  const repo = { repository, places: placesFor(repository, env), env };
  const run: RunSettings = {
    confinement: 'sandbox',
    grants: [],
    copy: [],
    env: {},
    knownFailures: [],
    concurrency: 1,
    setup,
  };
  const outputDir = join(home, 'logs');
  await mkdir(outputDir);

  const bench = new CheckoutRunner({ repo, run, base });
  const job = { check: { command }, builders: [] };
  // In a task, the run on the base has filled the compiler's cache.
  if (/^(go|cargo) /.test(command)) await attempt(bench, base, job, join(outputDir, 'base.log'), '');
  const result = await attempt(bench, tree, job, join(outputDir, 'check.log'), '');
  await bench.release();
  const startedAt = performance.now();
  const hunks = await tryHunks({ repo, run, base, tree, outputDir, runs: [{ job, result }] });
  const suite = `${result.tests?.runner} ${result.outcome}, ${result.results?.length} tests listed, ${seconds(result.durationMs)}`;
  console.log(`${name} ${commit}: ${suite}; hunks ${seconds(performance.now() - startedAt)}`);
  if (result.outcome !== 'pass') console.log(result.obstacle?.message, result.outputTail);
  for (const hunk of hunks) console.log(`  ${hunk.status} ${placeOfHunk(hunk)} ${describeHunk(hunk)}`);
  await removeFolder(home);
}
