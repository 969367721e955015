import { mkdir } from 'node:fs/promises';
import { basename } from 'node:path';
import type { FSWatcher } from 'chokidar';
import { describeError, PairWatchError } from '../core/errors';
import type { Overview } from '../core/views';
import { type Address, type Client, connect } from '../protocol/client';
import { watcherFiles } from '../protocol/wire';
import type { Environment } from '../system/environment';

/** The first wait also lets a newer client, which has just ended the watcher, start its own. */
const RECONNECT_DELAYS_MS = [1000, 2000, 5000, 15_000];
const STEADY_MS = 10_000;

/** One window's line to one repository's watcher. */
export class Connection implements WatchedRepository {
  readonly root: string;
  readonly checkout: string;
  name: string;
  overview: Overview = { tasks: [], seats: [], decisions: [] };
  problem?: string;
  demo?: boolean;
  private client?: Promise<Client>;
  private pidWatcher?: FSWatcher;
  private retry?: NodeJS.Timeout;
  private failures = 0;
  private disposed = false;

  constructor(
    private readonly address: Address,
    readonly env: Environment,
    private readonly programs: string,
    private readonly changed: () => void,
  ) {
    this.root = address.repository.root;
    this.checkout = address.checkout;
    this.name = basename(this.root);
  }

  readonly call: Client['call'] = async (name, input) => (await this.connected()).call(name, input);

  /** A repository in which Pair Watch was never used gets no watcher until someone asks for one. */
  async open(): Promise<void> {
    await Promise.all([
      this.address.used && this.reconnect(),
      this.noticeWatchers().catch((error) => this.report(describeError(error))),
    ]);
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.retry);
    void this.pidWatcher?.close();
    this.client?.then((client) => client.close()).catch(() => {});
  }

  private async noticeWatchers(): Promise<void> {
    const { stateRoot } = this.address.places;
    const { pid } = watcherFiles(this.address.places);
    const [{ watch }] = await Promise.all([import('chokidar'), mkdir(stateRoot, { recursive: true, mode: 0o700 })]);
    if (this.disposed) return;
    // What is there at first counts too: a watcher may have started since this window looked.
    this.pidWatcher = watch(stateRoot, { ignored: (path) => !pid.startsWith(path) })
      .on('add', () => this.reconnect())
      .on('change', () => this.reconnect())
      .on('error', (error) => this.report(describeError(error)));
  }

  private connected(): Promise<Client> {
    if (this.disposed) throw new PairWatchError('refused', `${this.name} is no longer open in this window.`);
    this.client ??= this.dial().catch((error) => {
      this.client = undefined;
      throw error;
    });
    return this.client;
  }

  private async dial(): Promise<Client> {
    const { checkout: cwd, programs } = this;
    // Seats are drawn by the editor's terminal, which would tell a shell of its own the same.
    const env = { COLORTERM: 'truecolor', ...this.env };
    const client = await connect({ cwd, env, programs, name: 'editor' }, this.address);
    const since = Date.now();
    await client.watch((overview) => {
      this.overview = overview;
      this.report(undefined);
    });
    void client.closed.then(() => {
      this.client = undefined;
      if (Date.now() - since > STEADY_MS) this.failures = 0;
      this.retryLater(`The watcher keeps stopping. See ${watcherFiles(this.address.places).log}.`);
    });
    return client;
  }

  private async reconnect(): Promise<void> {
    clearTimeout(this.retry);
    try {
      await this.connected();
    } catch (error) {
      this.report(describeError(error));
      this.retryLater(describeError(error));
    }
  }

  private retryLater(cause: string): void {
    if (this.disposed) return;
    clearTimeout(this.retry);
    const delay = RECONNECT_DELAYS_MS[this.failures++];
    if (delay === undefined) this.report(cause);
    else this.retry = setTimeout(() => this.reconnect(), delay);
  }

  private report(problem: string | undefined): void {
    this.problem = problem;
    this.changed();
  }
}

export interface WatchedRepository {
  /** The main checkout, which also names the repository in commands. */
  root: string;
  /** The checkout that this window has open: the main one, or a worktree. */
  checkout: string;
  name: string;
  env: Environment;
  overview: Overview;
  /** Why the watcher is out of reach, while it is. */
  problem?: string;
  /** The demo's throwaway repository, which is no part of the workspace. */
  demo?: boolean;
  /** Starts the watcher if it is absent. */
  call: Client['call'];
}
