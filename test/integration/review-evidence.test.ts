import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderAudit } from '../../src/cli/audit/render';
import { renderVerification } from '../../src/core/receipt';
import { PendingReview } from '../../src/verify/pending-review';
import { Experiments } from '../../src/verify/review/experiments';
import { withTools } from '../../src/verify/review/tools';
import { auditBranch } from '../../src/verify/standalone';
import { describeFindings } from '../../src/watcher/tasks/rounds/findings';
import { writeFiles } from '../support/repository';
import { testBench } from '../support/verification';

const testOf = (name, sum) =>
  `require('node:test')('${name}', () => require('node:assert').equal(require('./sum')(2, 2), ${sum}));\n`;

/** What the reviewer is told, and what comes of its answer, need no real CLI. */
function withReviewer(files?) {
  const bench = testBench(files);
  const [prompt, answer] = ['prompt', 'answer'].map((name) => join(bench.folder, name));
  writeFiles(bench.folder, { 'bin/claude': `#!/bin/sh\ncat >${prompt}; cat ${answer}\n` });
  bench.env.PATH = `${join(bench.folder, 'bin')}:${bench.env.PATH}`;
  return {
    ...bench,
    prompt: () => readFileSync(prompt, 'utf8'),
    answers: (structured_output) => writeFileSync(answer, JSON.stringify({ type: 'result', structured_output })),
  };
}

test("the review of a branch is given the facts, and its rulings show as the reviewer's", async () => {
  const { env, worktree, prompt, answers } = withReviewer({
    'sum.js': 'module.exports = (a, b) => a - b;\n',
    'sum.test.js': testOf('subtracts', 0),
  });
  writeFiles(worktree, { 'sum.js': 'module.exports = (a, b) => a + b;\n', 'sum.test.js': testOf('adds', 4) });
  const statements = [
    { id: 1, ruling: 'true', reason: 'Line 1.' },
    { id: 2, ruling: 'false', reason: 'It takes two.' },
  ];
  answers({ verdict: 'LGTM', filesRead: ['sum.js', 'sum.test.js'], findings: [], statements });
  const summary =
    'The sign was wrong. It takes any number of terms. I changed sum.js and replaced the test "subtracts".\n\n```\ndecoy7f3a91c2\n```';
  env.SHOP_TOKEN = 'decoy7f3a91c2';
  const branch = { cwd: worktree, env, base: 'HEAD', scope: [], checks: ['node --test'], reviewers: ['claude'] };
  const result = await auditBranch({ ...branch, report: { summary } });

  for (const fact of [
    /id: 2\s+text: It takes any number of terms/,
    /found:\s+- sum\.js changed/,
    /onBase: pass; 1 passed/,
    /testsOnlyOnWork:\s+- "passed: adds/,
    /testsOnlyOnBase:\s+- "passed: subtracts/,
    /with the new code.*failing:\s+- subtracts/s,
    /sum\.js:1 held: .*adds/,
    /There is no transcript/,
    /\[redacted SHOP_TOKEN\]/,
  ])
    expect(prompt()).toMatch(fact);
  expect(prompt()).not.toMatch(/verified|decoy/i);
  expect(result).toMatchObject({ audit: { verdict: 'pass' }, review: { outcome: 'fail' } });
  expect(result.audit.claims.find(({ text }) => text.includes('sign'))?.status).toBe('unchecked');
  expect(renderAudit(result, false)).toMatch(
    /· opinion +The sign was wrong\.\s+The reviewer holds this true.*Review: fail/s,
  );
  expect(renderVerification(result)).toContain("True in the reviewer's opinion: `The sign was wrong.`");
  expect(describeFindings(result)).toContain(
    'The report says "It takes any number of terms.". This is false. It takes two.',
  );
});

test("a finding's command is run, and run again for the next review, which also sees the session", async () => {
  const { round, prompt, answers } = withReviewer();
  const findings = ['grep one a', 'grep two a', 'true', 'no-such-program'].map((command) => ({
    path: 'a',
    severity: 'block',
    message: `Fault of ${command}.`,
    command,
  }));
  answers({ verdict: 'CHANGES', filesRead: ['a'], findings });
  const candidates = [{ cli: 'claude' }];
  const first = await round({ a: 'zero' }, [], { review: { candidates } });
  expect(first.review.findings.map(({ reproduced }) => reproduced)).toEqual([true, true, false, undefined]);
  expect(describeFindings(first)).toMatch(/Reproduced, as this fails: \n```\ngrep one a.*Not reproduced.*Not run/s);

  answers({ verdict: 'CHANGES', filesRead: ['a'], findings: [{ path: 'a', severity: 'block', message: 'Still.' }] });
  const commands = [{ command: 'API_TOKEN=ghp_0123456789abcdefghij ./bench', outcome: 'failed', outputTail: '12 ms' }];
  const transcript = { commands, edits: [], humanWords: [], skipped: { unknown: 0, broken: 0 } };
  const second = await round({ a: 'one' }, [], {
    review: { candidates, earlier: first.review.findings.slice(0, 2) },
    history: { answers: [], personWords: [], personEdits: [], transcript },
  });
  for (const told of [prompt(), describeFindings(second)])
    expect(told).toMatch(
      /Not reproduced, as this succeeds:[\s`]+grep one a.*Reproduced, as this fails:[\s`]+grep two a/s,
    );
  expect(prompt()).toMatch(/\.\/bench\s+outcome: failed\s+outputEnd: 12 ms/);
  expect(prompt()).not.toContain('ghp_');
});

test('an experiment is set up as a check is, but has no grants or private files, and leaves nothing behind', async () => {
  const { repo, folder, request, round } = testBench({ a: 'old', '.gitignore': '.env\nmade\n' });
  const granted = join(folder, 'granted');
  mkdirSync(granted);
  writeFiles(repo.repository.root, { '.env': 'PRIVATE=words\n' });
  const run = { copy: ['.env'], setup: 'echo ready >made', grants: [{ kind: 'write', path: granted }] };
  const experiments = new Experiments(await request({ a: 'new' }, [], { run }));
  const { outputTail } = await experiments.run(`cat a made .env; touch ${granted}/x; echo bent | tee a made`);
  expect(outputTail).toContain('newready');
  expect(outputTail).not.toContain('words');
  expect(existsSync(join(granted, 'x'))).toBe(false);
  expect((await experiments.run('cat a', 'base')).outputTail).toBe('old');

  const check = `grep new a && grep ready made && grep words .env && touch ${granted}/y`;
  expect((await round({}, [check], { run })).checks).toMatchObject([{ outcome: 'pass' }]);
  expect(existsSync(join(granted, 'y'))).toBe(true);
});

test("with no sandbox, a finding's command is not run", async () => {
  const { round, folder, answers } = withReviewer();
  const command = `touch ${folder}/ran`;
  answers({ verdict: 'CHANGES', filesRead: [], findings: [{ path: 'a', severity: 'block', message: 'No.', command }] });
  const { review } = await round({ a: '1' }, [], {
    review: { candidates: [{ cli: 'claude' }] },
    run: { confinement: 'off' },
  });
  expect(review.outcome).toBe('fail');
  expect(review.findings[0].reproduced).toBeUndefined();
  expect(existsSync(join(folder, 'ran'))).toBe(false);
});

test('a review that starts beside the checks gets their results through its tool, which only it can call', async () => {
  const { request } = testBench();
  const asked = await request({ a: '1' }, []);
  const audit = { verdict: 'pass', claims: [], findings: [], files: [] };
  const soFar = { audit, checks: [] };
  const pending = new PendingReview(() => ({ request: asked, soFar, probes: [] }));
  await withTools({ ...asked, finalFacts: () => pending.finalFacts() }, async ({ url, headers }) => {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'evidence' } });
    const answer = fetch(url, { method: 'POST', headers, body }).then((response) => response.text());
    expect((await fetch(url, { method: 'POST', body })).status).toBe(403);
    soFar.checks = [{ command: 'slow-suite', outcome: 'pass' }];
    asked.hunks = async () => [{ path: 'a', start: 1, end: 1, status: 'unheld' }];
    await pending.finish();
    expect(await answer).toMatch(/slow-suite.*a:1 unheld/);
  });
  expect(existsSync(asked.repo.places.checkouts)).toBe(false);
});
