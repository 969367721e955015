import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { placesFor } from '../../src/system/places';
import { testRepository } from '../support/repository';

const repository = { root: '/code/.shop', commonDir: '/code/.shop/.git' };
const workFolders = (env) => {
  const { worktrees, checkouts, temp } = placesFor(repository, env);
  return [worktrees, checkouts, temp];
};

test.for([{}, { XDG_DATA_HOME: '/home/a.b/.data', XDG_CACHE_HOME: '/mnt/.cache/a' }])(
  'no project runs below a dot folder, with %o',
  (variables) => {
    for (const folder of workFolders({ HOME: '/home/a.b', ...variables }))
      expect(folder).toMatch(/^\/home\/a\.b\/pair-watch-work(\/[^./]+)+$/);
  },
);

test('the XDG variables move the work, unless a link leads below a dot folder', () => {
  const { folder } = testRepository();
  mkdirSync(join(folder, '.data'));
  symlinkSync('.data', join(folder, 'data'));
  const [worktrees, checkouts] = workFolders({
    HOME: '/home/a',
    XDG_DATA_HOME: join(folder, 'data'),
    XDG_CACHE_HOME: '/mnt/cache',
  });
  expect(worktrees).toContain('/home/a/pair-watch-work/');
  expect(checkouts).toContain('/mnt/cache/pair-watch/');
});
