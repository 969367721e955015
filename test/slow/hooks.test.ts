import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/repository';
import { report, script, testRig } from '../support/rig';
import { commit, committed, edits, read, settings } from '../support/tasks';

const files = { 'notes.txt': 'one\n', ...settings({ checks: ['true'] }) };

test('hooks in a generated folder reject and reformat, and each rejection goes to the seat', async () => {
  const rig = await testRig(
    script([
      { when: /needs a type/, steps: [report(['notes.txt'], { commitMessage: 'docs: write two' })] },
      edits(/no debugging/, { 'notes.txt': 'two   \n' }),
      edits(/Your task/, { 'notes.txt': 'DEBUG\n' }),
    ]),
    { files: { ...files, '.gitignore': '.generated\n' } },
  );
  rig.write({
    '.generated/pre-commit': `#!/bin/sh
git diff --cached | grep -q DEBUG && { echo no debugging; exit 1; }
sed -i.bak 's/ *$//' notes.txt && rm notes.txt.bak && git add notes.txt
`,
    '.generated/commit-msg': '#!/bin/sh\ngrep -q "^docs: " "$1" || { echo needs a type; exit 1; }\n',
  });
  rig.git('config', 'core.hooksPath', '.generated');
  const { task, worktree } = await rig.start('claude', 'Change the notes');
  const done = await committed(rig, task);
  expect(rig.git('log', '-1', '--format=%s', done.commit)).toBe('docs: write two');
  expect([rig.git('show', `${done.commit}:notes.txt`), read(worktree, 'notes.txt')]).toEqual(['two', 'two\n']);
  expect(rig.reviews().at(-1).message).toMatch(/^\+two$/m);
});

const SIGNER = `#!/bin/sh
cat >/dev/null
[ "$SSH_AUTH_SOCK" = reconnected ] || { echo 'the agent has gone' >&2; exit 2; }
echo $$ >"$HOME/signer"
until [ -e "$HOME/touched" ]; do sleep 0.1; done
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nmade-up\\n-----END PGP SIGNATURE-----\\n'
`;

test("a signer that fails or waits is shown, and is retried in the latest client's environment", async () => {
  const rig = await testRig(script([edits(/Your task/, { 'notes.txt': 'two\n' })]), { files });
  writeFiles(rig.home.home, { sign: SIGNER });
  rig.git('config', 'gpg.program', join(rig.home.home, 'sign'));
  rig.git('config', 'commit.gpgsign', 'true');
  const { task } = await rig.start('claude', 'Change the notes');
  const failure = await rig.decision('error');
  expect(failure.detail).toContain('could not be signed');

  Object.assign(rig.env, { SSH_AUTH_SOCK: 'reconnected' });
  await rig.json('answer', failure.id, 'Retry');
  await rig.until(({ tasks }) => tasks[0].step === 'Waiting for your signing key');
  writeFiles(rig.home.home, { touched: '' });
  expect(rig.git('cat-file', 'commit', (await committed(rig, task)).commit)).toContain('gpgsig');
  expect(rig.reviews()).toHaveLength(1);

  writeFiles(rig.home.home, { touched: null, signer: null });
  const landing = rig.run(['land', task, '--squash']);
  await expect.poll(() => existsSync(join(rig.home.home, 'signer'))).toBe(true);
  await rig.json('cancel', task);
  await landing;
  await rig.until(({ tasks }) => !tasks[0].step);
  writeFiles(rig.home.home, { touched: '' });
  await rig.json('land', task, '--squash');
  expect(rig.git('cat-file', 'commit', 'main')).toContain('gpgsig');
});

test("a filter with a relative path runs the user's copy, and a missing git-lfs starts nothing", async () => {
  const filter = (mark: string) => `#!/bin/sh\ntouch "$HOME/${mark}"\ntr a-z A-Z\n`;
  const rig = await testRig(script([edits(/Your task/, { 'clean.sh': filter('seat'), 'a.loud': 'hello\n' })]), {
    files: { ...files, 'clean.sh': filter('user'), '.gitattributes': '*.loud filter=loud\n*.bin filter=lfs\n' },
  });
  rig.git('config', 'filter.loud.clean', 'sh ./clean.sh');
  const { task } = await rig.start('claude', 'Greet');
  expect(rig.git('show', `${(await committed(rig, task)).commit}:a.loud`)).toBe('HELLO');
  expect(['user', 'seat'].map((mark) => existsSync(join(rig.home.home, mark)))).toEqual([true, false]);

  commit(rig, { 'large.bin': 'pointer\n' });
  rig.git('config', 'filter.lfs.process', '/not-installed/git-lfs filter-process');
  rig.git('config', 'filter.lfs.required', 'true');
  const refused = await rig.run(['start', 'Second', '--implementer', 'claude']);
  expect(refused).toMatchObject({ failed: true, stderr: expect.stringContaining('git-lfs') });
  expect(rig.git('branch', '--list', '*second')).toBe('');
  expect(existsSync(join(rig.places.worktrees, 'second'))).toBe(false);
});
