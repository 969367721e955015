import { expect, test } from 'vitest';
import { squashMessage } from '../../src/watcher/workflows/land/merge';
import { testRepository } from '../support/repository';

test('a squash ends with the verdict on the landed commit, also when that is a merge', async () => {
  const { repo, git, base } = testRepository();
  const commit = (message, ...parents) =>
    git('commit-tree', `${base}^{tree}`, '-m', message, ...parents.flatMap((parent) => ['-p', parent]));
  const [first, second] = ['Add\n\nPair-Watch-Check: npm test (pass)', 'Mend\n\nPair-Watch-Check: npm test (fail)'];
  const [passed, tip] = [commit(first, base), commit('Move on', base)];
  expect(await squashMessage(repo, passed, [tip])).toBe(`${first}\n`);
  expect(await squashMessage(repo, commit(second, passed, tip), [tip])).toBe(`${first}\n\n${second}\n`);
});
