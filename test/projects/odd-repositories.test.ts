import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { endEverything } from '../../src/demo/stage';
import { cuedModel } from '../support/field';
import { programs, report, testRig, write } from '../support/rig';
import { gitIn, read } from '../support/tasks';

const clone = (flags = '') => `git clone -q ${flags} "file://$PWD/cart" odd && cd odd`;
const configured = (...settings: string[]) => [clone(), ...settings.map((each) => `git config ${each}`)].join(' && ');

/** Each makes, beside the sample repository, a checkout named `odd`. */
const shapes = {
  'SHA-256 objects':
    'git init -q -b main --object-format=sha256 odd && git -C cart archive main | tar -xC odd && cd odd && git add -A && git commit -qm Start',
  'a shallow clone': `git -C cart commit -q --allow-empty -m More && ${clone('--depth 1')}`,
  'a partial clone': `git -C cart config uploadpack.allowFilter true && ${clone('--filter=blob:none')}`,
  'a sparse, partial clone': `git -C cart config uploadpack.allowFilter true && ${clone('--filter=blob:none --sparse')} && git sparse-checkout set src`,
  'borrowed objects': 'git clone -q --shared cart odd',
  'a bare repository with worktrees': 'git clone -q --bare cart odd.git && git -C odd.git worktree add -q ../odd main',
  'a git directory elsewhere': clone('--separate-git-dir odd-git'),
  'a linked worktree': 'git -C cart worktree add -q -b feature/x ../odd',
  'a submodule':
    'git init -q outer && git -C outer -c protocol.file.allow=always submodule -q add ../cart inner && ln -s outer/inner odd',
  'a branch named like our folder of branches': `${clone()} && git branch pair-watch`,
  'a tag named like the branch': `${clone()} && git tag main && git commit -q --allow-empty -m More`,
  'a file named like a revision': `${clone()} && touch main HEAD && git add -A && git commit -qm More`,
  'CRLF in the checkout': clone('-c core.autocrlf=true -c core.safecrlf=true'),
  'odd file names': `${clone()} && mkdir "$(printf 'd\\351')" && touch "$(printf 'd\\351/caf\\351')" "$(printf 'a\\nb')" ./-n ':(x)' && ln -s /nowhere link && sed -i.old 's/node --test/& test/' package.json && git add -A && git commit -qm More`,
  'settings that change what git prints': configured(
    'color.ui always',
    'diff.noprefix true',
    'diff.external false',
    'diff.renames copies',
    'status.showUntrackedFiles no',
    'status.short true',
    'status.branch true',
    'log.showSignature true',
    'format.pretty oneline',
    'core.abbrev 4',
    'core.commentChar %',
    'i18n.logOutputEncoding UTF-16',
  ),
  'settings that change what git does': configured(
    'merge.ff false',
    'merge.autoStash true',
    'branch.main.mergeOptions --squash',
    'branch.autoSetupMerge always',
    'core.splitIndex true',
    'core.untrackedCache true',
    'core.fileMode false',
    'feature.manyFiles true',
    'submodule.recurse true',
    'extensions.worktreeConfig true',
    'worktree.guessRemote true',
    'core.logAllRefUpdates false',
    'safe.bareRepository explicit',
  ),
};

const cases = Object.entries(shapes).flatMap(([shape, make]) => ['claude', 'codex'].map((cli) => [shape, cli, make]));

test.for(cases)('%s: a %s task is committed, landed, retired and restored', async ([, cli, make]) => {
  const { script, cue } = cuedModel();
  const rig = await testRig(script);
  rig.configure({ driftModel: 'off' });
  await execa('sh', ['-c', make], { cwd: rig.home.root, env: rig.env, extendEnv: false });
  const cwd = realpathSync(join(rig.home.root, 'odd'));
  onTestFinished(() => endEverything({ cwd, env: rig.env, programs }));
  const run = (...args: string[]) => rig.json('-C', cwd, ...args);
  const git = (...args: string[]) => gitIn(rig, cwd, ...args);
  for (const folder of [cwd, git('rev-parse', '--path-format=absolute', '--git-common-dir')])
    await rig.home.trust(folder);
  const base = git('rev-parse', '--verify', 'HEAD');

  const steps = [
    { shell: 'git status --short && git log -1 >/dev/null && echo readable' },
    write('src/new.js', 'export const one = 1;\n'),
  ];
  const goal = cue(...steps, report(['src/new.js'], { summary: 'Added `one`. All tests pass.' }));
  const { task, worktree } = await run('start', goal, '--implementer', cli, '--reviewer', cli);
  // Claude Code asks about a git directory outside the checkout, whatever was trusted before.
  for (const { id, kind, options } of await run('decisions'))
    if (kind === 'startup') await run('answer', id, options.at(-1));
  const done = await run('wait', task, '--timeout', '60');
  expect(done.phase, `${rig.messages().at(1)}\n${JSON.stringify(await run('decisions'))}`).toBe('committed');
  expect(rig.model.requests.map(({ lastResult }) => lastResult)).toContainEqual(expect.stringContaining('readable'));

  await run('land', task);
  expect(git('rev-parse', '--verify', 'HEAD')).toBe(done.commit);
  expect(git('diff-tree', '-r', '--name-only', base, done.commit)).toBe('src/new.js');
  expect(git('status', '--porcelain', '--no-branch', '-unormal')).toBe('');
  expect(read(cwd, 'src/new.js')).toContain('one = 1');
  await run('retire', task);
  expect(existsSync(worktree)).toBe(false);
  await run('restore', task);
  expect(read(worktree, 'src/new.js')).toContain('one = 1');
});
