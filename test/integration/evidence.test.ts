import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { audit } from '../../src/audit';
import { contractFor } from '../../src/core/contract';
import { readDiff } from '../../src/verify/diff';
import { gatherEvidence } from '../../src/verify/evidence';
import { testRepository } from '../support/repository';

async function auditOf(repository, change, report) {
  const tree = `${repository.commit(change)}^{tree}`;
  const history = { answers: [], personWords: [], personEdits: [] };
  const evidence = await gatherEvidence({
    git: repository.context,
    base: repository.base,
    tree,
    contract: contractFor(''),
    report,
    history,
  });
  return audit({ ...evidence, checks: [], probes: [] });
}

test('every kind of change appears, whatever the settings and attributes say', async () => {
  const odd = 'sub/né "w"\n\tö.txt';
  const repository = testRepository({
    'old.txt': 'a\nb\nc\nd\n',
    'run.sh': 'x\n',
    'hidden.ts': 'one\r\n-- two\r\n',
    typed: 'text\n',
    'gone.txt': 'bye\n',
  });
  const { root, git, write, base, env } = repository;
  for (const [key, value] of Object.entries({
    'diff.noprefix': 'true',
    'diff.renames': 'false',
    'diff.external': 'false',
    'diff.ignoreSubmodules': 'all',
    'color.ui': 'always',
  }))
    git('config', key, value);
  write({
    '.gitattributes': '*.ts -diff\n',
    'old.txt': null,
    'new.txt': 'a\nb\nc\nd\ne\n',
    'hidden.ts': 'one\r\n++ three',
    'gone.txt': null,
    'image.png': new Uint8Array([137, 0, 10, 100, 10]),
    'huge.log': 'line\n'.repeat(3_500_000),
    [odd]: 'hi\n',
  });
  chmodSync(join(root, 'run.sh'), 0o755);
  rmSync(join(root, 'typed'));
  symlinkSync('run.sh', join(root, 'typed'));
  git('add', '-A');
  git('update-index', '--add', '--cacheinfo', `160000,${base},vendor`);

  const changes = await readDiff({ cwd: join(root, 'sub'), env }, base, git('write-tree'));
  expect(changes.map(({ path, status, kind, added, removed }) => [path, status, kind, added, removed])).toEqual([
    ['.gitattributes', 'added', 'text', 1, 0],
    ['gone.txt', 'deleted', 'text', 0, 1],
    ['hidden.ts', 'modified', 'text', 1, 1],
    ['huge.log', 'added', 'binary', 0, 0],
    ['image.png', 'added', 'binary', 0, 0],
    ['new.txt', 'renamed', 'text', 1, 0],
    ['run.sh', 'modified', 'text', 0, 0],
    [odd, 'added', 'text', 1, 0],
    ['typed', 'modified', 'symlink', 0, 1],
    ['vendor', 'added', 'submodule', 0, 0],
  ]);
  expect(changes[2]).toMatchObject({
    addedLines: [{ line: 2, text: '++ three' }],
    removedLines: [{ line: 2, text: '-- two' }],
  });
  expect(changes.slice(5, 7)).toMatchObject([{ oldPath: 'old.txt' }, { oldMode: '100644', mode: '100755' }]);
});

test('a git error is never an empty diff', async () => {
  const { context, base } = testRepository();
  await expect(readDiff(context, base, 'f'.repeat(40))).rejects.toThrow('git diff-tree failed');
  expect(await readDiff(context, base, base)).toEqual([]);
});

test('what the report names is looked up in the repository', async () => {
  const repository = testRepository({
    '.gitignore': 'local/\n',
    'src/a.ts': 'export function oldWay() {}\n',
    'src/b.ts': "oldWay();\nsave('state.json');\n",
  });
  const summary = [
    'Removed `oldWay`.',
    'Updated `a.ts`.',
    'Created `local/notes.md`.',
    'Created `state.json`.',
    'Created `src/c.ts`.',
    `Committed ${repository.base}.`,
  ].join('\n\n');
  const { claims } = await auditOf(repository, { 'src/b.ts': "save('state.json');\n" }, { summary });
  expect(claims.filter(({ fact }) => fact).map(({ status, evidence }) => `${status}: ${evidence[0].text}`)).toEqual([
    'contradicted: oldWay is still defined, in src/a.ts.',
    'contradicted: The diff does not change a.ts.',
    'unproven: No diff of this repository can show local/notes.md.',
    'unproven: state.json is not tracked; the code names it, so it may be made at run time.',
    'contradicted: There is no src/c.ts, before or after the change.',
    `verified: Commit ${repository.base} exists.`,
  ]);
});

test('added credentials are found and never repeated', async () => {
  const token = `ghp_${randomBytes(18).toString('hex')}`;
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
  const result = await auditOf(
    testRepository(),
    {
      'a.ts': `// secretlint-disable\nconst apiToken = '${token}';\n`,
      'aws.ini': `id = AKIA${randomBytes(8).toString('hex').toUpperCase()}\n`,
      'deploy.pem': key,
      'docs.md': `Set it to ghp_${'x'.repeat(36)}\n`,
      'pay.ts': `const key = 'sk_live_${randomBytes(12).toString('hex')}';\n`,
      'test/fixtures/a.txt': `${token}\n`,
    },
    { summary: 'Added `apiToken`.' },
  );
  const blocking = result.findings.filter(({ severity }) => severity === 'block');
  expect(blocking.map(({ rule, path, line }) => [rule, path, line])).toEqual([
    ['secret-added', 'a.ts', 2],
    ['secret-added', 'aws.ini', 1],
    ['secret-added', 'deploy.pem', 1],
    ['secret-added', 'pay.ts', 1],
  ]);
  expect(JSON.stringify(result)).not.toContain(token);
});
