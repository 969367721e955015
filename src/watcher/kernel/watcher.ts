import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { profileVariables } from '../../agents/markers';
import { type ErrorData, PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import type { Configuration } from '../../core/settings';
import type { Seat, State, Task } from '../../core/state';
import type { Verification } from '../../core/verification';
import type { TaskView } from '../../core/views';
import { watcherFiles } from '../../protocol/wire';
import { withCliFolders } from '../../system/cli-paths';
import { readConfiguration } from '../../system/configuration';
import type { Environment } from '../../system/environment';
import type { Repository } from '../../system/git';
import type { Places } from '../../system/places';
import type { Site } from '../../verify/request';
import type { Credentials } from './credentials';
import { Runner } from './runner';
import { Sessions } from './sessions';
import { Connections } from './sessions/connections';
import { Store } from './store';
import type { Workflow } from './workflow';

/** What is known of a task only while this process runs. */
export interface LiveTask {
  /** The environment of whoever started or resumed it. It holds secrets, so it is never saved. */
  env?: Environment;
  /** The part of a job that is under way. */
  step?: string;
  /** What a running verification has found. */
  soFar?: { round: number; verification: Verification };
  /** The worktree as of its last edit. */
  tree?: string;
  changes?: TaskView['changes'];
  /** The base and the tree that `changes` was counted for. */
  counted?: string;
  /** What its agents have lately written, by any means. It is up to date once `writesSeen` resolves. */
  agentWrites?: { path: string; time: number }[];
  writesSeen?(): Promise<void>;
  exclusive: LimitFunction;
}

/** What the workflows share. It holds no policy. */
export class Watcher {
  readonly store: Store;
  readonly state: State;
  readonly runner = new Runner(this);
  readonly connections = new Connections(this);
  readonly sessions = new Sessions(this);
  /** As last read. A file that breaks meanwhile does not stop work that needs nothing new from it. */
  lastConfiguration: Configuration = { settings: {}, user: {}, own: {} };
  /** How many clients are following the overview. */
  viewers = 0;
  /** Even with nothing to do, the process stays until then. */
  expectedUntil = 0;
  private readonly liveTasks = new Map<string, LiveTask>();
  private readonly memories = new Map<unknown, unknown>();

  constructor(
    readonly repository: Repository,
    readonly places: Places,
    readonly credentials: Credentials,
    readonly workflows: Workflow[],
    /** That of the person's latest client, since an SSH agent changes when they reconnect. */
    public latestEnv: Environment,
  ) {
    this.store = new Store(watcherFiles(places).journal);
    this.state = this.store.state;
  }

  /** Reads the settings as they are now. Throws if they are broken. */
  configuration(): Configuration {
    this.lastConfiguration = readConfiguration(this.repository, this.places);
    return this.lastConfiguration;
  }

  /** Without a task, it has the environment of the person's latest client. */
  site(task?: Task): Site {
    const { repository, places, latestEnv } = this;
    if (!task) return { repository, places, env: latestEnv };
    const variables = Object.entries(this.live(task).env ?? latestEnv).filter(
      ([name]) => !profileVariables.includes(name),
    );
    const env = withCliFolders({ ...Object.fromEntries(variables), ...task.profile }, this.lastConfiguration.user);
    return { repository, places, env };
  }

  live(task: Task): LiveTask {
    const live = this.liveTasks.get(task.id) ?? { exclusive: pLimit(1) };
    this.liveTasks.set(task.id, live);
    return live;
  }

  /** What a workflow keeps only while this process runs. `create` is called once, and also names it. */
  memory<Value>(create: (watcher: Watcher) => Value): Value {
    if (!this.memories.has(create)) this.memories.set(create, create(this));
    return this.memories.get(create) as Value;
  }

  /** Runs alone among the things that change this task's worktree or branch. */
  exclusive<Result>(task: Task, run: () => Promise<Result>): Promise<Result> {
    return this.live(task).exclusive(run);
  }

  /** Records a request and waits until it is done. A job that fails on the way throws here, and stays open to a retry. */
  async carryOut(task: Task, request: Event | undefined, isDone: () => boolean): Promise<void> {
    const failed = [...task.failures].filter(([, { error }]) => error);
    let failure: ErrorData | undefined;
    const stop = this.store.onChange((events) => {
      for (const event of events) if (event.type === 'effect.failed' && event.task === task.id) failure = event.error;
    });
    try {
      this.store.record(
        ...failed.map(([key]): Event => ({ type: 'effect.retried', task: task.id, key })),
        ...(request ? [request] : []),
      );
      await this.store.until(() => isDone() || failure);
    } finally {
      stop();
    }
    if (failure && !isDone()) throw PairWatchError.from(failure);
  }

  showStep(task: Task, step: string | undefined): void {
    this.live(task).step = step;
    this.store.announce();
  }

  /** Where a task's logs and verifications lie. */
  filesOf(task: Task, ...names: string[]): string {
    return join(this.places.state, 'tasks', task.id, ...names);
  }

  task(id: string): Task {
    const task = this.state.tasks.get(id);
    if (task && task.life !== 'abandoned') return task;
    throw new PairWatchError('input', `There is no task "${id}".`, 'pair-watch status lists the tasks.');
  }

  /** A task that has its worktree and is not being retired. */
  openTask(id: string): Task {
    const task = this.task(id);
    if (task.life === 'open') return task;
    if (task.life === 'new')
      throw new PairWatchError('refused', `Task ${id} has not started yet.`, 'Wait for it to start.');
    throw new PairWatchError('refused', `Task ${id} is retired.`, `Run pair-watch restore ${id} first.`);
  }

  /** Takes the id of a seat, or of a task that has one seat. */
  seat(id: string): Seat {
    const ofTask = this.state.tasks.get(id)?.seats;
    const seat = this.state.seats.get(id) ?? (ofTask?.length === 1 ? ofTask[0] : undefined);
    if (seat) return seat;
    if (ofTask)
      throw new PairWatchError(
        'input',
        `Task ${id} has several seats.`,
        `Name one: ${ofTask.map((each) => each.id).join(', ')}.`,
      );
    throw new PairWatchError('input', `There is no seat "${id}".`, 'pair-watch status lists the seats.');
  }
}
