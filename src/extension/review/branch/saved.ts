import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { PairWatchError } from '../../../core/errors';
import type { Verification } from '../../../core/verification';
import { locate } from '../../../protocol/client';
import { resolveRevision } from '../../../system/git';
import { snapshot } from '../../../verify/snapshot';
import type { WatchedRepository } from '../../connection';
import type { ReviewedWork } from '../subject';

const MOST_KEPT = 20;

export interface BranchAudit {
  /** Absent: the working state. */
  head?: string;
  verification: Verification;
}

/** No watcher holds an audit of a branch, so a file does. Returns its id. */
export async function saveBranchAudit(folder: string, audit: BranchAudit): Promise<string> {
  const id = String(Date.now());
  await mkdir(folder, { recursive: true });
  await writeFileAtomic(join(folder, `${id}.json`), JSON.stringify(audit));
  for (const old of (await readdir(folder)).sort().slice(0, -MOST_KEPT)) await rm(join(folder, old), { force: true });
  return id;
}

export async function loadBranchAudit(
  folder: string,
  repository: WatchedRepository,
  id: string,
): Promise<ReviewedWork> {
  const text = await readFile(join(folder, `${id}.json`), 'utf8').catch((cause) => {
    throw new PairWatchError('input', 'This audit is no longer kept.', 'Run Audit Branch again.', { cause });
  });
  const { head, verification }: BranchAudit = JSON.parse(text);
  const currentTree = await treeOf(repository, head);
  return {
    ...verification,
    reference: { root: repository.root, branchAudit: id },
    name: head ?? 'Working state',
    round: 1,
    rounds: 1,
    history: [],
    running: false,
    stale: currentTree !== verification.tree,
    currentTree,
  };
}

async function treeOf({ checkout: cwd, env }: WatchedRepository, head?: string): Promise<string | undefined> {
  if (head) return resolveRevision({ cwd, env }, `${head}^{tree}`);
  const [{ repository, places }, commit] = await Promise.all([
    locate({ cwd, env }),
    resolveRevision({ cwd, env }, 'HEAD'),
  ]);
  return commit && snapshot({ repository, places, env }, cwd, { head: commit, warm: true });
}
