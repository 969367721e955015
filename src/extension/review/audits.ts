import * as vscode from 'vscode';
import { PairWatchError } from '../../core/errors';
import type { WatchedRepository } from '../connection';
import { nameOf } from '../names';
import type { Repositories } from '../repositories';
import { type AuditReference, type ReviewedWork, workKey } from './subject';

/** Loads audits, and says when one is worth loading again. */
export class Audits implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<(reference: AuditReference) => boolean>();
  /** Gives a test for the audits that may have changed. */
  readonly onDidChange = this.changed.event;
  private readonly seen = new Map<string, string>();
  private readonly listeners: vscode.Disposable;

  /** Audits of branches are kept in `branchFolder`. */
  constructor(
    readonly repositories: Repositories,
    readonly branchFolder: string,
  ) {
    // The person's own edits reach no watcher, so look again when they may have made one.
    const doubt = (): void => this.changed.fire(() => true);
    this.listeners = vscode.Disposable.from(
      repositories.onDidChange(() => this.noticeTasks()),
      vscode.workspace.onDidSaveTextDocument(doubt),
      vscode.window.onDidEndTerminalShellExecution(doubt),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && doubt()),
    );
  }

  async repository(root: string): Promise<WatchedRepository> {
    await this.repositories.ready;
    const repository = this.repositories.all.find((open) => open.root === root);
    if (!repository) throw new PairWatchError('input', `${root} is no longer open in this window.`);
    return repository;
  }

  async load({ root, task, round, branchAudit = '' }: AuditReference): Promise<ReviewedWork> {
    const repository = await this.repository(root);
    if (!task) return (await import('./branch/saved')).loadBranchAudit(this.branchFolder, repository, branchAudit);
    const view = await repository.call('audit', { task, round });
    const name = nameOf(repository.overview.tasks.find(({ id }) => id === task) ?? { id: task, goal: '' });
    return { ...view, name, reference: { root, task, round: view.round } };
  }

  dispose(): void {
    for (const owned of [this.listeners, this.changed]) owned.dispose();
  }

  private noticeTasks(): void {
    const keys = new Set<string>();
    for (const { root, overview } of this.repositories.all) {
      for (const task of overview.tasks) {
        const key = workKey({ root, task: task.id });
        const signature = JSON.stringify([task.rounds, task.gate, task.phase, task.step, task.changes]);
        if (signature !== this.seen.get(key)) keys.add(key);
        this.seen.set(key, signature);
      }
    }
    if (keys.size > 0) this.changed.fire((reference) => keys.has(workKey(reference)));
  }
}
