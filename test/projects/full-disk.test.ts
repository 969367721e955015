import { existsSync, mkdtempSync, rmdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { cuedModel } from '../support/field';
import { report, testRig, write } from '../support/rig';

/** A small file system of its own, which can be filled to the last byte. */
function smallDisk() {
  const folder = mkdtempSync('/var/tmp/pwd-');
  execaSync('mount', ['-t', 'tmpfs', '-o', 'size=300m', 'tmpfs', folder]);
  onTestFinished(() => {
    execaSync('umount', ['--lazy', folder]);
    rmdirSync(folder);
  });
  const ballast = join(folder, 'ballast');
  return {
    folder,
    fill() {
      execaSync('dd', ['if=/dev/zero', `of=${ballast}`, 'bs=1M'], { reject: false });
      expect(statfsSync(folder).bavail).toBe(0);
    },
    free: () => rmSync(ballast),
  };
}

test.runIf(process.platform === 'linux' && process.getuid() === 0).for(['claude', 'codex'])(
  'a disk that is full at the start, review, landing and retirement of a %s task loses nothing',
  async (cli) => {
    const disk = smallDisk();
    const { script, cue } = cuedModel();
    let reviews = 0;
    const rig = await testRig(
      (request) => {
        if (request.kind === 'headless' && reviews++ === 0) disk.fill();
        return script(request);
      },
      { parent: disk.folder },
    );
    rig.configure({ driftModel: 'off' });
    const base = rig.git('rev-parse', 'main');
    const onFullDisk = async (...args: string[]) => {
      disk.fill();
      return (await rig.run(args).finally(disk.free)).stderr;
    };

    const goal = cue(write('src/new.js', 'export const one = 1;\n'), report(['src/new.js']));
    expect(await onFullDisk('start', goal, '--implementer', cli)).toMatch(/no space|disk is full/);
    await rig.until(() => true);
    expect(await onFullDisk('start', goal, '--implementer', cli)).toMatch(/is full\. Free some space/);
    expect(rig.git('branch', '--format=%(refname:short)')).toBe('main');
    const { task, worktree } = await rig.start(cli, goal);

    await expect.poll(() => reviews).toBeGreaterThan(0);
    await rig.run(['wait', task, '--timeout', '30']);
    expect(rig.git('rev-parse', `pair-watch/${task}`)).toBe(base);
    disk.free();
    const { commit } = await rig.until(({ tasks, decisions }) => {
      for (const { id, kind, options } of decisions) if (kind !== 'land') void rig.run(['answer', id, options[0]]);
      return tasks.find(({ phase }) => phase === 'committed');
    });

    expect(await onFullDisk('land', task)).toMatch(/is full\. Free some space/);
    expect([rig.git('rev-parse', 'main'), rig.git('status', '--porcelain')]).toEqual([base, '']);
    await rig.json('land', task);
    expect(rig.git('rev-parse', 'main')).toBe(commit);

    writeFileSync(join(worktree, 'scratch.txt'), 'mine');
    // Stopping the seat may free enough for this to succeed.
    await onFullDisk('retire', task);
    await rig.json('retire', task);
    expect(existsSync(worktree)).toBe(false);
    expect(rig.git('show', `refs/pair-watch/${task}/retired-1:scratch.txt`)).toBe('mine');
    expect(rig.git('fsck', '--no-dangling')).toBe('');
  },
);
