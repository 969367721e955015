import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { report, script, testRig } from '../support/rig';
import { commit, committed, gitIn, read, settings, toolResults } from '../support/tasks';

const RULE = '*.secret filter=git-crypt diff=git-crypt\n';

test.for(['claude', 'codex'])('a %s task in a git-crypt repository sees plain text and commits none', async (cli) => {
  const steps = [
    { shell: 'echo "saw $(cat db.secret), $(git status --porcelain 2>&1 | grep -c -e secret -e crypt) changed"' },
    { shell: 'echo walrus >>db.secret; echo two >notes.txt; : >.gitattributes' },
    report(['db.secret', 'notes.txt', '.gitattributes']),
    { shell: `printf '${RULE}' >.gitattributes` },
    report(['db.secret', 'notes.txt']),
  ];
  const checks = ['grep -q "her[o]n" db.secret && touch db.secret && git diff --quiet'];
  const rig = await testRig(script([{ when: /Your task/, steps }]), { files: settings({ checks }) });
  execaSync('git-crypt', ['init'], { cwd: rig.root, env: rig.env, extendEnv: false });
  commit(rig, { '.gitattributes': RULE, 'db.secret': 'heron\n' });
  const { task, worktree } = await rig.start(cli, 'Add a word');
  await committed(rig, task);
  expect(toolResults(rig)).toContain('saw heron, 0 changed');
  expect(toolResults(rig)).toContain('db.secret would be committed unencrypted');
  expect(rig.reviews().map(({ message }) => message.includes('heron'))).toEqual([false]);
  expect(gitIn(rig, worktree, 'status', '--porcelain')).toBe('');

  expect((await rig.json('retire', task)).notes.join()).not.toContain('trash');
  await rig.json('restore', task);
  await rig.json('land', task);
  expect([read(rig.root, 'db.secret'), read(worktree, 'db.secret')]).toEqual(['heron\nwalrus\n', 'heron\nwalrus\n']);
  const history = rig.git('log', '--all', '-p', '--text', '--no-textconv', '--format=', '--', 'db.secret');
  expect([history.includes('GITCRYPT'), /heron|walrus/.test(history)]).toEqual([true, false]);
});
