import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Event } from '../../../core/events';
import type { Task } from '../../../core/state';
import { someOf } from '../../../core/text';
import { move } from '../../../system/folders';
import { resolveRevision } from '../../../system/git';
import { diffTrees } from '../../../system/git-diff';
import { copyPersonalFiles } from '../../../verify/personal-files';
import { repositoryGit } from '../../../verify/private-index';
import type { Watcher } from '../../kernel/workflow';
import { fillSubmodules } from '../../tasks/git/borrowed';
import { branchTip } from '../../tasks/git/commits';
import { moveFiles, takeFromTrash } from '../../tasks/git/files';
import { mergeCommits } from '../../tasks/git/merge';
import { survivingHead } from '../../tasks/git/relink';
import { addWorktree, foundFolder } from '../../tasks/git/worktree';

/** Brings back the saved files, then what the trash holds, then whatever was saved in the worktree's place since. */
export async function restore(watcher: Watcher, task: Task, saved: NonNullable<Task['saved']>): Promise<Event[]> {
  const repo = watcher.repo(task);
  const context = repositoryGit(repo);
  const head = await survivingHead(repo, task);
  if (head !== task.head)
    watcher.store.record({ type: 'task.relinked', task: task.id, gitDir: task.gitDir ?? '', head });
  const tip = await branchTip(repo, task);
  const kept = await resolveRevision(context, saved.ref);
  // The saved files alone would undo what was committed on the branch since.
  const { tree, conflicts, unmarked } = await mergeCommits(repo, kept ?? tip, tip);
  const gitDir = await addWorktree(repo, task, (gitDir) => moveFiles(repo, { ...task, gitDir }, tip, tree));

  const restored = { ...task, gitDir };
  const modules = join(saved.trash, 'modules');
  if (existsSync(modules) && !existsSync(join(gitDir, 'modules'))) await move(modules, join(gitDir, 'modules'));
  const outdated = (await diffTrees(context, kept ?? tip, tree)).map(({ rawPath }) => rawPath);
  const replaced = [
    ...(await takeFromTrash(repo, restored, saved.trash, tree, outdated)),
    ...(await takeFromTrash(repo, restored, foundFolder(repo, task), tree)),
  ];
  await copyPersonalFiles(repo, task.worktree, gitDir, []);

  const whole = unmarked.map(({ path }) => path);
  const marked = conflicts.filter((path) => !whole.includes(path));
  const notes = [
    !kept && `This repository has no ${saved.ref}, so only the branch and the trash were brought back.`,
    conflicts.length > 0 && 'Its branch moved while it was retired.',
    marked.length > 0 && `There are conflict markers in ${someOf(marked)}.`,
    whole.length > 0 && `${someOf(whole)} could not be merged: see the versions in ${task.branch} and ${saved.ref}.`,
  ];
  const left = existsSync(saved.trash) ? `Files that the branch has changed since stay in ${saved.trash}.` : undefined;
  return [
    { type: 'task.restored', task: task.id, gitDir },
    { type: 'task.noted', task: task.id, topic: 'saved', note: notes.filter(Boolean).join(' ') || undefined },
    { type: 'task.noted', task: task.id, topic: 'trash', note: left },
    ...replaced,
    ...(await fillSubmodules(repo, restored, tree)),
  ];
}
