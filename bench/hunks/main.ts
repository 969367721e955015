// Times the evidence on hunks for real commits: node scripts/run-ts.mjs bench/hunks/main.ts CLONES_FOLDER [NAME]...
import { mkdtemp } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describeHunk, placeOfHunk } from '../../src/core/receipt';
import type { Environment } from '../../src/system/environment';
import { removeFolder } from '../../src/system/folders';
import { git } from '../../src/system/git';
import { auditBranch } from '../../src/verify/standalone';

/** Each clone is a folder named OWNER+NAME. Each commit changes source and a test. */
const COMMITS = [
  ['expressjs+express', '18e5985b', 'npm test'],
  ['unjs+ufo', 'eb29945', 'pnpm exec vitest run'],
  ['tj+commander.js', '373f660f', 'npx jest'],
  ['hukkin+tomli', '9eb2125', 'PYTHONPATH=src python3 -m unittest'],
  ['more-itertools+more-itertools', 'd992be0', 'python3 -m pytest'],
  ['julienschmidt+httprouter', 'fe77dd0', 'go test ./...'],
  ['rapidfuzz+strsim-rs', 'f6a7593', 'cargo test --no-fail-fast'],
] as const;

const [clones = '', ...only] = process.argv.slice(2);
for (const [name, commit, check] of COMMITS.filter(([each]) => only.length === 0 || only.includes(each))) {
  const home = await mkdtemp('/var/tmp/pair-watch-hunks-');
  const tools = { RUSTUP_HOME: join(homedir(), '.rustup'), PYENV_ROOT: join(homedir(), '.pyenv') };
  const passed = Object.entries(process.env).filter(([key]) => /^(PATH|SSL_CERT_FILE|NODE_EXTRA_CA_CERTS)$/.test(key));
  const env = { ...tools, ...Object.fromEntries(passed), HOME: home } as Environment;
  await git({ cwd: home, env }, ['clone', '-q', join(clones, name), 'clone']);
  let lastStepAt = 0;
  const { checks, hunks = [] } = await auditBranch({
    cwd: join(home, 'clone'),
    env,
    base: `${commit}^`,
    head: commit,
    report: { summary: '' },
    checks: [check],
    scope: [],
    onProgress: () => {
      lastStepAt = performance.now();
    },
  });
  const seconds = (ms = 0): string => `${(ms / 1000).toFixed(1)} s`;
  const [result] = checks;
  const suite = `${result?.tests?.runner} ${result?.outcome}, ${result?.tests?.passed} tests, ${seconds(result?.durationMs)}`;
  console.log(`${name} ${commit}: ${suite}; hunks ${seconds(performance.now() - lastStepAt)}`);
  if (result?.outcome !== 'pass') console.log(result?.obstacle?.message, result?.outputTail);
  for (const hunk of hunks) console.log(`  ${hunk.status} ${placeOfHunk(hunk)} ${describeHunk(hunk)}`);
  await removeFolder(home);
}
