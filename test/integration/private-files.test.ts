import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { audit } from '../../src/audit';
import { contractFor } from '../../src/core/contract';
import { gatherEvidence } from '../../src/verify/evidence';
import { loggable } from '../../src/verify/outgoing';
import { copyPersonalFiles } from '../../src/verify/personal-files';
import { copyIgnoredFiles } from '../../src/verify/setup';
import { gitDirOf, snapshot } from '../../src/verify/snapshot';
import { secretsOf, withoutSecrets } from '../../src/watcher/kernel/sessions/secrets';
import { userCommit } from '../../src/watcher/tasks/git/commits';
import { testRepository, writeFiles } from '../support/repository';

async function auditOf({ repo, context, git }, worktree, files, edited = []) {
  const base = git('rev-parse', 'main');
  const tree = await snapshot(repo, worktree, { head: base });
  const edits = edited.map((path) => ({ path: join(worktree, path), file: 's.jsonl', line: 1 }));
  const transcript = { commands: [], edits, humanWords: [], skipped: {} };
  const history = { answers: [], personWords: [], personEdits: [], worktree, transcript };
  const request = { repo, git: context, base, tree, contract: contractFor('Do it'), history };
  const evidence = await gatherEvidence({ ...request, report: { summary: 'Done.', files } });
  const result = audit({ ...evidence, checks: [], probes: [] });
  return {
    ...result,
    paths: result.files.map(({ path }) => path),
    found: result.findings.map(({ severity, rule, path }) => `${severity} ${rule} ${path}`),
  };
}

test('source that git ignores blocks, whether it is reported or only imported; a force-added file is kept', async () => {
  const repository = testRepository({ '.gitignore': 'target\nlib/\n*.log\n', 'src/main.js': '' });
  const worktree = repository.addWorktree();
  writeFiles(worktree, {
    'src/target/arm.js': '1',
    'src/lib/help.js': '1',
    'src/lib/scratch.js': '1',
    'kept.log': '1',
  });
  writeFiles(worktree, { 'src/main.js': "import './lib/help.js';\n" });
  repository.git('-C', worktree, 'add', '-f', 'kept.log');
  repository.git('-C', worktree, 'commit', '-qm', 'Keep a log');

  const reported = ['src/main.js', 'src/target/arm.js', 'kept.log'];
  const result = await auditOf(repository, worktree, reported, ['src/lib/help.js', 'src/lib/scratch.js']);
  expect(result.paths).toEqual(['kept.log', 'src/main.js']);
  expect(result.found).toEqual(['block uncommitted-file src/target/arm.js', 'block uncommitted-file src/lib/help.js']);
  expect(result.findings[0].message).toContain('"target" in .gitignore, line 1');
});

test('an edit in a submodule is told why it cannot be committed', async () => {
  const repository = testRepository();
  repository.git('update-index', '--add', '--cacheinfo', `160000,${repository.base},vendor/sub`);
  repository.git('commit', '-qm', 'Add a submodule');
  const worktree = repository.addWorktree();
  writeFiles(worktree, { 'vendor/sub/s.txt': 'edited' });
  const { found, findings, claims } = await auditOf(repository, worktree, ['vendor/sub/s.txt']);
  expect(found).toEqual(['block uncommitted-file vendor/sub/s.txt']);
  expect(findings[0].message).toContain('in the submodule vendor/sub');
  expect(claims.map(({ status }) => status)).not.toContain('contradicted');
});

test('copied files and their values stay out of trees, logs and commit messages', async () => {
  const [key, shared] = ['k7Qz-decoy-41x9-value', 'shared-default-1'];
  const repository = testRepository({
    '.gitignore': '.env\n*.local\n',
    '.worktreeinclude': '# Private\r\n*.local\r\nnotes.txt\r\n',
    '.env.example': `DB_PASSWORD=${shared}\n`,
  });
  const { repo, git, base } = repository;
  repository.write({ '.env': `STRIPE="${key}"\r\nDB_PASSWORD=${shared}\r\nMODE=development\r\n`, 'notes.txt': '' });
  repository.write({ '.mcp.json': '{"env": {"API_TOKEN": "decoy-token-77"}}', 'app/db.local': 'SECRET=decoy-99\n' });
  const worktree = repository.addWorktree();
  await copyPersonalFiles(repo, worktree, await gitDirOf(repo, worktree), []);
  expect(await copyIgnoredFiles(repo, ['.env'], worktree)).toEqual(['.env', 'app/db.local']);
  expect(existsSync(join(worktree, 'notes.txt'))).toBe(false);

  writeFiles(worktree, { '.gitignore': '', '.mcp.json': `${readFileSync(join(worktree, '.mcp.json'))}\n` });
  writeFiles(worktree, { 'test/a.js': `const key = '${key}';\nconst password = '${shared}';\n` });
  const result = await auditOf(repository, worktree, ['.gitignore', '.mcp.json', 'test/a.js']);
  expect(result.paths).toEqual(['.gitignore', 'test/a.js']);
  expect(result.found).toEqual(['block secret-added test/a.js', 'warn uncommitted-file .mcp.json']);
  expect(JSON.stringify(result)).not.toContain(key);

  expect(loggable(repo, `${key} decoy-token-77 decoy-99 development`, {})).toBe(
    '[redacted STRIPE] [redacted API_TOKEN] [redacted SECRET] development',
  );
  const commit = await userCommit(repo, { tree: `${base}^{tree}`, parents: [], message: `Use ${key.slice(0, 9)}…` });
  expect(git('log', '--format=%s', commit)).toBe('Use [redacted STRIPE]');
});

test('a setting from .env that is no secret may stand in the code', async () => {
  const settings = {
    OPENAI_MODEL: 'gpt-4o-mini-2024-07-18',
    S3_BUCKET: 'shop-uploads-eu-west-1',
    COOKIE_NAME: 'shop_session',
    COOKIE_DOMAIN: 'example.com',
    AUTH_TOKEN_HEADER: 'X-Auth-Token',
    PUBLIC_KEY_PATH: 'keys/dev.pub',
  };
  const repository = testRepository({ '.gitignore': '.env\n' });
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  repository.write({ '.env': lines.join('') });
  const worktree = repository.addWorktree();
  writeFiles(worktree, { 'defaults.json': JSON.stringify(settings, null, 2) });
  expect((await auditOf(repository, worktree, ['defaults.json'])).found).toEqual([]);
});

test("a key from a workspace's .env is found in text and in binary files, and kept out of what a seat says", async () => {
  const key = 'decoy7f3a91c2e84b05d6';
  const repository = testRepository({ '.gitignore': '.env\n' });
  repository.write({ 'apps/web/.env': `MAILER=${key}\n` });
  const worktree = repository.addWorktree();
  const files = { 'apps/web/.env.example': `MAILER=${key}\n`, 'dev.db': `\0\0${key}\0`, 'logo.png': '\0\0' };
  writeFiles(worktree, files);
  const { found } = await auditOf(repository, worktree, Object.keys(files));
  expect(found).toEqual(['block secret-added apps/web/.env.example', 'block secret-added dev.db']);

  const secrets = secretsOf({ repo: () => repository.repo, state: { tasks: new Map() } }, {});
  expect(withoutSecrets({ summary: `Tried ${key}.` }, secrets)).toEqual({ summary: 'Tried [redacted MAILER].' });
});
