import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { paths } from './repository';

const path = fc.constantFrom(...paths);
const flaw = fc.constantFrom('', '', '', '', 'broken', 'snapshot');
/** Milliseconds after the request at which the watcher is killed. */
const kill = fc.oneof(
  { weight: 4, arbitrary: fc.constant(undefined) },
  { weight: 1, arbitrary: fc.integer({ min: 0, max: 400 }) },
);
const of = (weight, step, fields = {}) => ({
  weight,
  arbitrary: fc.record({ step: fc.constant(step), ...fields }, { noNullPrototype: true }),
});

export const sequences = fc.array(
  fc.oneof(
    of(4, 'seatEdits', { path, flaw, kill }),
    of(1, 'seatRemovesModule', { kill }),
    of(4, 'personEditsWorktree', { path, flaw }),
    of(1, 'personRunsGit', { path, command: fc.constantFrom('add', 'commit', 'stash') }),
    of(1, 'personEditsCheckout', { path }),
    of(3, 'personCommitsOnBase', { path, remove: fc.constantFrom(false, false, true) }),
    of(2, 'personUndoesLanding'),
    of(1, 'answer', { pick: fc.nat(11), kill }),
    of(1, 'verify', { kill }),
    of(4, 'land', { how: fc.constantFrom('merge', 'squash'), kill }),
    of(2, 'update', { kill }),
    of(1, 'retire', { kill }),
    of(1, 'switchTask'),
  ),
  { minLength: 2, maxLength: 4, size: 'max' },
);

export const steps = {
  async seatEdits(world, { path, flaw, kill }) {
    await world.reopen();
    const content = world.versions.next(path, flaw);
    await world.seatDoes(`mkdir -p "$(dirname "$F")" && printf %s "$C" > "$F"`, { F: path, C: content }, kill);
    world.versions.noteIfWritten(world.task.worktree, path, content);
  },

  async seatRemovesModule(world, { kill }) {
    await world.reopen();
    world.versions.forget(world.task.worktree, 'src/b.txt');
    await world.seatDoes('rm -f src/b.txt', {}, kill);
  },

  /** Also after Retire, as an editor does that still has the file open. */
  personEditsWorktree(world, { path, flaw }) {
    world.versions.write(world.task.worktree, path, flaw);
  },

  personRunsGit(world, { path, command }) {
    const { worktree } = world.task;
    if (!existsSync(join(worktree, '.git'))) return;
    world.versions.write(worktree, path);
    world.git(worktree, 'add', '-f', '--', path);
    if (command === 'add') return;
    if (path.endsWith('.nb') && command === 'stash') world.versions.forget(worktree, path);
    if (command === 'commit') world.git(worktree, 'commit', '-qm', 'Work by hand');
    else world.git(worktree, 'stash', '-q', '--', path);
  },

  personEditsCheckout(world, { path }) {
    world.versions.write(world.root, path);
  },

  personCommitsOnBase(world, { path, remove }) {
    if (remove && path !== 'src/b.txt') {
      world.versions.forget(world.root, path);
      rmSync(join(world.root, path), { force: true });
    } else world.versions.write(world.root, path);
    world.git(world.root, 'add', '-A');
    world.git(world.root, 'commit', '-qm', 'Work by hand');
  },

  /** And lands again, as one does after a change of mind. */
  async personUndoesLanding(world) {
    const { before, after } = world.lastLanding ?? {};
    if (after === world.tip()) {
      world.versions.forget(world.root, 'notes.nb');
      world.git(world.root, 'reset', '-q', '--keep', before);
      if (world.tip() === before) world.undone.push(world.lastLanding);
      await steps.land(world, { how: 'merge', kill: undefined });
    }
  },

  async answer(world, { pick, kill }) {
    const { decisions } = await world.settle();
    const answers = decisions.flatMap(({ id, options }) =>
      options.filter((text) => !/pull request|draft/.test(text)).map((text) => ({ decision: id, text })),
    );
    if (answers.length > 0) await world.request('answer', answers[pick % answers.length], kill);
  },

  async verify(world, { kill }) {
    await world.reopen();
    await world.request('verify', { task: world.task.id }, kill);
  },

  async land(world, { how, kill }) {
    await world.reopen(kill);
    const before = world.tip();
    const landed = await world.request('land', { task: world.task.id, how }, kill);
    if (world.tip() !== before) world.lastLanding = { task: world.task.id, before, after: world.tip() };
    if (landed?.phase === 'landed') world.checkLanding(before, landed.commit);
  },

  async update(world, { kill }) {
    await world.reopen(kill);
    await world.request('update', { task: world.task.id }, kill);
  },

  retire: (world, { kill }) => world.request('retire', { task: world.task.id }, kill),

  switchTask: (world) => world.switchTask(),
};
