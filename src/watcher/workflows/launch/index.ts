import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ConfinementMode } from '../../../core/confinement';
import type { Event } from '../../../core/events';
import { candidateOf, isLanded, isRetired } from '../../../core/progress';
import { hasOpenPullRequest, hasUnpushedWork } from '../../../core/pull-request';
import type { Task } from '../../../core/state';
import { normalizeText } from '../../../core/text';
import { readIfPresent, saveUserChoice } from '../../../system/configuration';
import { copyPersonalFiles } from '../../../verify/personal-files';
import { runSettings } from '../../../verify/run-settings';
import { copyIgnoredFiles } from '../../../verify/setup';
import { retireTask } from '../../kernel/options';
import type { Ask, Option, Watcher, Workflow } from '../../kernel/workflow';
import { removeContract, writeContract } from '../../tasks/contract-file';
import { fillSubmodules } from '../../tasks/git/borrowed';
import { keep } from '../../tasks/git/commits';
import { moveFiles, takeFromTrash } from '../../tasks/git/files';
import { addWorktree, deleteBranch, foundFolder, removeWorktree } from '../../tasks/git/worktree';
import { removeSeatFiles } from '../../tasks/seats';
import { awaitedTasks } from '../../tasks/start';
import { baseAfterWaiting } from './after';
import { holdUntilSetUp } from './hold';
import { setupEffects } from './setup';

/** From a new task to a worktree that is ready for its brief. */
export const launchWorkflow: Workflow = {
  view: ({ state }, task) => ({ queued: task.life === 'new' && awaitedTasks(state, task).length > 0 }),

  instructions({ repository, state }, seat) {
    const name = `${candidateOf(seat).cli.toUpperCase()}_ROLE.md`;
    const role = normalizeText(readIfPresent(join(repository.root, name)) ?? '').trim();
    const { folder, worktree } = state.tasks.get(seat.task) ?? {};
    const place =
      folder &&
      `You start in ${folder}, as the person did. The checks start in ${worktree}, and the paths in your report are relative to that.`;
    return [place, role && `## Your role in this repository (${name})\n\n${role}`].filter(Boolean).join('\n\n');
  },

  beforeTool: holdUntilSetUp,

  *next(task, state, configuration) {
    if (task.life === 'open') yield* setupEffects(task, configuration);
    if (task.life === 'failing' && task.seats.every(({ process }) => process === 'gone')) {
      yield { key: 'abandon', title: 'Cleaning up', exclusive: true, run: (watcher) => abandon(watcher, task) };
    }
    if (task.life !== 'new') return;
    const awaited = awaitedTasks(state, task);
    const note = awaited.length > 0 ? `Waits for ${awaited.map(({ id }) => id).join(', ')} to land.` : undefined;
    if (note !== task.notes.get('after'))
      yield { record: [{ type: 'task.noted', task: task.id, topic: 'after', note }] };
    const stopped = awaited.find((other) => isRetired(other) || isSetAside(other));
    if (stopped) yield afterAsk(task, stopped);
    if (task.needsSandboxChoice) yield sandboxAsk(task);
    else if (!note) {
      yield {
        key: 'prepare',
        title: 'Making the worktree',
        exclusive: true,
        run: (watcher) => prepare(watcher, task),
        failed: task.deferred ? undefined : (error) => [{ type: 'task.launch-failed', task: task.id, error }],
      };
    }
  },
};

/** An open pull request may yet be merged, so that is waited for. */
function isSetAside(task: Task): boolean {
  const isOnItsWay = hasOpenPullRequest(task) && !hasUnpushedWork(task);
  return !isOnItsWay && isLanded(task, ['keep', 'pull-request']);
}

function afterAsk(task: Task, other: Task): Ask {
  return {
    key: `after ${other.id}`,
    kind: 'after',
    question: `This task waits for ${other.id}, whose work has not reached the local ${other.baseBranch ?? 'base'}.`,
    options: [
      {
        id: 'start',
        label: 'Start from the base as it is now',
        relayable: true,
        chosen: () => [{ type: 'task.released', task: task.id }],
      },
      retireTask(task),
    ],
  };
}

function sandboxOption(label: string, mode?: ConfinementMode): Option {
  return {
    id: mode ?? 'fixed',
    label,
    risky: mode !== undefined,
    chosen({ watcher }) {
      if (mode) saveUserChoice(watcher.places, ['confinement'], mode);
      const waiting = [...watcher.state.tasks.values()].filter(({ needsSandboxChoice }) => needsSandboxChoice);
      return waiting.flatMap(({ id }): Event[] => [
        { type: 'task.sandbox-chosen', task: id },
        { type: 'task.noted', task: id, topic: 'sandbox' },
      ]);
    },
  };
}

function sandboxAsk(task: Task): Ask {
  return {
    key: 'sandbox',
    kind: 'confinement',
    question: 'No sandbox can start on this machine. How should seats run?',
    detail: `${task.notes.get('sandbox')}\n\nWithout a sandbox, checks run with your own rights. Your choice is saved in your configuration.`,
    options: [
      sandboxOption("Use the CLI's permission prompts", 'prompts'),
      sandboxOption('Turn confinement off', 'off'),
      sandboxOption('I have fixed the sandbox'),
    ],
  };
}

async function prepare(watcher: Watcher, task: Task): Promise<Event[]> {
  const repo = watcher.repo(task);
  // A task that waited starts from what has landed meanwhile.
  const head =
    task.after.length > 0 && task.baseBranch && !task.included ? await baseAfterWaiting(watcher, task) : task.head;
  const gitDir = await addWorktree(repo, { ...task, head }, async (gitDir) => {
    if (task.included) {
      await keep(repo, task, 'included', task.included.tree);
      await moveFiles(repo, { ...task, gitDir }, head, task.included.tree);
    }
    await copyPersonalFiles(repo, task.worktree, gitDir, task.included?.paths ?? []);
    await copyIgnoredFiles(repo, runSettings(watcher.configuration()).copy, task.worktree);
  });
  const notes = await takeFromTrash(repo, { ...task, gitDir }, foundFolder(repo, task), head);
  notes.push(...(await fillSubmodules(repo, { ...task, gitDir }, head)));
  return [{ type: 'task.prepared', task: task.id, head, gitDir }, ...notes, ...writeContract(watcher, task)];
}

async function abandon(watcher: Watcher, task: Task): Promise<Event[]> {
  const repo = watcher.repo(task);
  await Promise.all(task.seats.map((seat) => removeSeatFiles(watcher, seat)));
  await removeWorktree(repo, task);
  await deleteBranch(repo, task);
  await removeContract(watcher, task);
  await rm(watcher.filesOf(task), { recursive: true, force: true });
  return [{ type: 'task.abandoned', task: task.id }];
}
