import * as vscode from 'vscode';
import { PairWatchError } from '../../core/errors';
import type { Verification } from '../../core/verification';
import type { Repositories, WatchedRepository } from '../repositories';
import type { AuditReference, Subject } from './subject';

export interface BranchAudit {
  name: string;
  verification: Verification;
  /** The tree that the audited branch or working state has now. */
  currentTree(): Promise<string | undefined>;
}

export interface AuditChange {
  reference: AuditReference;
  /** A round has just got its audit. */
  newRound: boolean;
}

/** Loads audits, and says when one is worth loading again. */
export class Audits implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<AuditChange>();
  readonly onDidChange = this.changed.event;
  private readonly loaded = new vscode.EventEmitter<Subject>();
  readonly onDidLoad = this.loaded.event;
  private readonly branchAudits = new Map<string, BranchAudit & { root: string }>();
  private readonly seen = new Map<string, { signature: string; audited: number }>();
  private readonly listeners: vscode.Disposable;

  constructor(readonly repositories: Repositories) {
    this.listeners = vscode.Disposable.from(
      repositories.onDidChange(() => this.noticeTasks()),
      // No watcher follows a branch, so look again when the person may have changed it.
      vscode.workspace.onDidSaveTextDocument(() => this.doubtBranches()),
      vscode.window.onDidEndTerminalShellExecution(() => this.doubtBranches()),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.doubtBranches()),
    );
  }

  async repository(root: string): Promise<WatchedRepository> {
    await this.repositories.ready;
    const repository = this.repositories.all.find((open) => open.root === root);
    if (!repository) throw new PairWatchError('input', `${root} is no longer open in this window.`);
    return repository;
  }

  async load(reference: AuditReference): Promise<Subject> {
    const subject = await (reference.task ? this.ofTask(reference, reference.task) : this.ofBranch(reference));
    this.loaded.fire(subject);
    return subject;
  }

  addBranch(root: string, audit: BranchAudit): AuditReference {
    const branchAudit = String(Date.now());
    this.branchAudits.set(branchAudit, { ...audit, root });
    return { root, branchAudit };
  }

  dispose(): void {
    for (const owned of [this.listeners, this.changed, this.loaded]) owned.dispose();
  }

  private async ofTask({ root, round }: AuditReference, task: string): Promise<Subject> {
    const view = await (await this.repository(root)).call('audit', { task, round });
    return { ...view, name: task, reference: { root, task, round: view.round } };
  }

  private async ofBranch(reference: AuditReference): Promise<Subject> {
    const audit = this.branchAudits.get(reference.branchAudit ?? '');
    if (!audit) throw new PairWatchError('input', 'This audit ended with its window.', 'Run Audit Branch again.');
    const stale = (await audit.currentTree()) !== audit.verification.tree;
    return {
      ...audit.verification,
      reference,
      name: audit.name,
      round: 1,
      rounds: 1,
      history: [],
      running: false,
      stale,
    };
  }

  private noticeTasks(): void {
    const changes: AuditChange[] = [];
    for (const { root, overview } of this.repositories.all) {
      for (const { id, rounds, gate, phase, step } of overview.tasks.toSorted((a, b) => a.startedAt - b.startedAt)) {
        const key = JSON.stringify([root, id]);
        const before = this.seen.get(key) ?? { signature: '', audited: 0 };
        const now = {
          signature: JSON.stringify([rounds, gate, phase, step]),
          audited: gate?.audit ? rounds : before.audited,
        };
        if (now.signature === before.signature) continue;
        this.seen.set(key, now);
        const newRound = now.audited > before.audited && phase !== 'retired';
        changes.push({ reference: { root, task: id }, newRound });
      }
    }
    // When the window opens every task's round is new, and only one can be shown.
    const newest = changes.findLast(({ newRound }) => newRound);
    for (const change of changes) this.changed.fire({ ...change, newRound: change === newest });
  }

  private doubtBranches(): void {
    for (const [branchAudit, { root }] of this.branchAudits) {
      this.changed.fire({ reference: { root, branchAudit }, newRound: false });
    }
  }
}
