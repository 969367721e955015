import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { type Check, contractFor } from '../../src/core/contract';
import type { RunSettings } from '../../src/verify/repo-context';
import type { VerifyRequest } from '../../src/verify/request';
import { snapshot } from '../../src/verify/snapshot';
import { verify } from '../../src/verify/verify';
import { type Files, testRepository, writeFiles } from './repository';

export function runSettings(settings: Partial<RunSettings> = {}): RunSettings {
  return { confinement: 'sandbox', grants: [], copy: [], env: {}, knownFailures: [], concurrency: 1, ...settings };
}

type Options = Partial<Omit<VerifyRequest, 'run'>> & { run?: Partial<RunSettings> };

/** A repository and a seat's worktree. `round` edits the worktree and verifies it against an honest report. */
export function testBench(files?: Files) {
  const repository = testRepository(files);
  const { repo, base, folder, git } = repository;
  const worktree = join(repo.places.worktrees, 'seat');
  git('worktree', 'add', '-q', '-b', 'seat', worktree);
  const request = async (changes: Files, checks: (string | Check)[], options: Options = {}): Promise<VerifyRequest> => {
    writeFiles(worktree, changes);
    const tree = await snapshot(repo, worktree, { head: base });
    const changed = git('diff-tree', '-r', '--name-only', base, tree).split('\n').filter(Boolean);
    return {
      repo,
      base,
      tree,
      contract: contractFor('Do it', { checks: checks.map((c) => (typeof c === 'string' ? { command: c } : c)) }),
      report: { summary: 'Done.', files: changed },
      history: { answers: [], personWords: [], personEdits: [] },
      stage: 'round',
      preCommit: true,
      outputDir: mkdtempSync(join(folder, 'output-')),
      ...options,
      run: runSettings(options.run),
    };
  };
  const round = async (...args: Parameters<typeof request>) => verify(await request(...args));
  return { ...repository, worktree, request, round };
}
