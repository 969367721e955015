import * as vscode from 'vscode';
import { errorData, PairWatchError } from '../core/errors';
import { type Environment, withoutMarkers } from '../system/environment';
import type { Connection, WatchedRepository } from './connection';
import { repositoryName } from './names';

export type SomeRepositories = [WatchedRepository, ...WatchedRepository[]];

/** The one model that every view renders: the window's repositories, each with its watcher's newest overview. */
export class Repositories implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  /** Resolves once the workspace's folders have been looked at. */
  ready: Promise<void>;
  /** Why the first folder that is not a repository is not. */
  private whyNone?: unknown;
  private inWorkspace: Connection[] = [];
  private readonly added = new Set<Connection>();
  private readonly folderListener = vscode.workspace.onDidChangeWorkspaceFolders(() => this.refresh());

  /** `programs` is the folder of our built programs. */
  constructor(readonly programs: string) {
    this.ready = new Promise((resolve) => setImmediate(resolve)).then(() => this.scan());
  }

  get all(): WatchedRepository[] {
    return [...this.inWorkspace, ...this.added];
  }

  /** The workspace's own repositories. Throws if it has none. */
  async ofWorkspace(): Promise<SomeRepositories> {
    await this.ready;
    if (this.inWorkspace.length === 0) await this.refresh();
    const [first, ...rest] = this.inWorkspace;
    if (first) return [first, ...rest];
    const { kind, message, hint } = this.whyNone
      ? errorData(this.whyNone)
      : { kind: 'input' as const, message: 'No folder is open.', hint: '' };
    const next = kind === 'input' ? 'Open a git repository, or make one with git init and a first commit.' : hint;
    throw new PairWatchError(kind, message, next, { cause: this.whyNone });
  }

  /** Looks at the folders again, since one may have become a repository. */
  private refresh(): Promise<void> {
    const scan = (): Promise<void> => this.scan();
    this.ready = this.ready.then(scan, scan);
    return this.ready;
  }

  /** Shows the demo's repository until `remove` is called. */
  async addDemo(folder: string, env: Environment): Promise<{ repository: WatchedRepository; remove(): void }> {
    const repository = await this.connectionFor(folder, env);
    repository.demo = true;
    this.added.add(repository);
    const remove = (): void => {
      repository.dispose();
      this.added.delete(repository);
      this.changed.fire();
    };
    return { repository, remove };
  }

  dispose(): void {
    for (const owned of [this.folderListener, this.changed, ...this.inWorkspace, ...this.added]) owned.dispose();
  }

  private async scan(): Promise<void> {
    const env = withoutMarkers(process.env);
    const folders = vscode.workspace.workspaceFolders ?? [];
    const located = await Promise.allSettled(folders.map(({ uri }) => this.connectionFor(uri.fsPath, env)));
    const found = located
      .flatMap((result) => (result.status === 'fulfilled' ? result.value : []))
      .filter(({ root }, index, all) => all.findIndex((other) => other.root === root) === index);
    this.whyNone = located.find((result) => result.status === 'rejected')?.reason;
    const before = this.inWorkspace;
    const now = found.map((fresh) => before.find(({ checkout }) => checkout === fresh.checkout) ?? fresh);
    this.inWorkspace = now;
    for (const repository of now)
      repository.name = repositoryName(
        repository.root,
        now.map(({ root }) => root),
      );
    for (const gone of before.filter((known) => !now.includes(known))) gone.dispose();
    await Promise.all(now.filter((fresh) => !before.includes(fresh)).map((fresh) => fresh.open()));
    void vscode.commands.executeCommand('setContext', 'pairWatch.workspace', now.length ? 'repository' : 'none');
    this.changed.fire();
  }

  private async connectionFor(cwd: string, env: Environment): Promise<Connection> {
    const [{ locate }, { Connection }] = await Promise.all([import('../protocol/client'), import('./connection')]);
    return new Connection(await locate({ cwd, env }), env, this.programs, () => this.changed.fire());
  }
}
