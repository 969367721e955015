import { expect, test } from 'vitest';
import { runCommitMessageHook } from '../../src/verify/verify';
import { runSettings, testBench } from '../support/verification';

const rejected = { name: 'pre-commit hook', outcome: 'fail' };

test("the user's hook sees the work staged, and the seat's copy of it is never run", async () => {
  const { round, git } = testBench({ 'hooks/pre-commit': '#!/bin/sh\n! git diff --cached | grep "^+TODO"\n' });
  git('config', 'core.hooksPath', 'hooks');
  const { checks } = await round({ a: 'TODO\n', 'hooks/pre-commit': '#!/bin/sh\n' }, ['true']);
  expect(checks).toMatchObject([{ ...rejected, outputTail: '+TODO' }, { outcome: 'pass' }]);
  expect((await round({ a: 'done\n' }, [])).checks).toEqual([]);
});

test.each([
  ['stages its fixes', 'git add a other made'],
  ['fixes the files and fails', 'git diff --quiet && git add made'],
])('a hook that %s gives the tree that is judged', async (_, ending) => {
  const { round, write, git } = testBench({ other: 'x\n' });
  write({ '.git/hooks/pre-commit': `#!/bin/sh\nsed -i s/x/y/ a other; echo 1 >made; touch litter\n${ending}\n` });
  const { tree, audit, checks } = await round({ a: 'x\n' }, ['grep y a']);
  expect(git('ls-tree', '--name-only', tree).split('\n')).toEqual(['a', 'made', 'other']);
  expect(git('show', `${tree}:a`, `${tree}:other`)).toBe('y\ny');
  expect(checks).toMatchObject([{ command: 'grep y a', outcome: 'pass' }]);
  expect(audit.verdict).toBe('pass');
});

test('a file that the hook makes and does not stage is not there for the checks', async () => {
  const { round, write } = testBench();
  write({ '.git/hooks/pre-commit': '#!/bin/sh\ntouch generated\n' });
  expect((await round({ a: '1' }, ['test ! -e generated'])).checks).toMatchObject([{ outcome: 'pass' }]);
});

test("Husky's hook runs from the base where its generated folder is missing", async () => {
  const { round, git } = testBench({ '.husky/pre-commit': '. "$(dirname "$0")/_/husky.sh"\necho No; false\n' });
  expect((await round({ '.husky/pre-commit': '' }, [])).checks).toMatchObject([{ ...rejected, outputTail: 'No' }]);
  git('config', 'core.hooksPath', '.husky/_');
  expect((await round({}, [])).checks).toMatchObject([rejected]);
  git('config', 'core.hooksPath', '/dev/null');
  expect((await round({}, [])).checks).toEqual([]);
});

test('the commit-msg hook may reject or rewrite a message, and cannot hand back a hidden file', async () => {
  const { repo, base, git, write, folder } = testBench();
  const request = { base, tree: git('rev-parse', 'HEAD^{tree}'), run: runSettings(), outputDir: folder };
  const hook = (message: string) => runCommitMessageHook(repo, { ...request, message });
  expect(await hook('Any $(text)')).toEqual({ ok: true, message: 'Any $(text)' });

  write({
    '.git/hooks/commit-msg': '#!/bin/sh\ngrep -q ^fix: "$1" || { echo Bad type; exit 1; }\necho Id: 1 >>"$1"\n',
  });
  expect(await hook('Any')).toEqual({ ok: false, output: 'Bad type' });
  expect(await hook('fix: it')).toEqual({ ok: true, message: 'fix: it\nId: 1\n' });

  write({ '../home/.local/state/pair-watch/token': 'fixture' });
  write({ '.git/hooks/commit-msg': `#!/bin/sh\nln -sf ${repo.places.stateRoot}/token "$1"\n` });
  expect(await hook('fix: it')).toMatchObject({ ok: false });
});
