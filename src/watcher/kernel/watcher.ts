import { join } from 'node:path';
import pLimit from 'p-limit';
import { profileVariables } from '../../agents/markers';
import { type ErrorData, PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import type { Configuration } from '../../core/settings';
import type { Seat, State, Task } from '../../core/state';
import { stateMachine } from '../../core/state';
import { watcherFiles } from '../../protocol/wire';
import { withCliFolders } from '../../system/cli-paths';
import { readConfiguration } from '../../system/configuration';
import type { Environment } from '../../system/environment';
import type { Repository } from '../../system/git';
import type { Places } from '../../system/places';
import type { RepoContext } from '../../verify/repo-context';
import type { Credentials } from './credentials';
import type { LiveTask } from './live';
import { EffectRunner } from './runner';
import { SessionDispatcher } from './sessions';
import { SeatConnections } from './sessions/connections';
import { Store } from './store';
import type { Watcher, Workflow } from './workflow';

export class Kernel implements Watcher {
  readonly store: Store;
  readonly state: State;
  readonly runner: EffectRunner = new EffectRunner(this);
  readonly connections: SeatConnections = new SeatConnections(this);
  readonly sessions: SessionDispatcher = new SessionDispatcher(this);
  lastConfiguration: Configuration = { settings: {}, user: {}, own: {} };
  viewers = 0;
  expectedUntil = 0;
  private readonly liveTasks = new Map<string, LiveTask>();
  private readonly memories = new Map<unknown, unknown>();

  constructor(
    readonly repository: Repository,
    readonly places: Places,
    readonly credentials: Credentials,
    readonly workflows: Workflow[],
    public latestEnv: Environment,
  ) {
    this.store = new Store(watcherFiles(places).journal, stateMachine(workflows.flatMap(({ state }) => state ?? [])));
    this.state = this.store.state;
  }

  configuration(): Configuration {
    this.lastConfiguration = readConfiguration(this.repository, this.places);
    return this.lastConfiguration;
  }

  repo(task?: Task): RepoContext {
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

  memory<Value>(create: (watcher: Watcher) => Value): Value {
    if (!this.memories.has(create)) this.memories.set(create, create(this));
    return this.memories.get(create) as Value;
  }

  exclusive<Result>(task: Task, run: () => Promise<Result>): Promise<Result> {
    return this.live(task).exclusive(run);
  }

  async carryOut(task: Task, request: Event | undefined, jobs: string[], isDone: () => boolean): Promise<void> {
    const isOwn = (key: string): boolean => jobs.includes(key.split(' ')[0] ?? '');
    const failed = [...task.failures].filter(([key, { error }]) => error && isOwn(key));
    let failure: ErrorData | undefined;
    const stop = this.store.onChange((events) => {
      for (const event of events)
        if (event.type === 'effect.failed' && event.task === task.id && isOwn(event.key)) failure = event.error;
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

  filesOf(task: Task, ...names: string[]): string {
    return join(this.places.state, 'tasks', task.id, ...names);
  }

  task(id: string): Task {
    const task = this.state.tasks.get(id);
    if (task && task.life !== 'abandoned') return task;
    throw new PairWatchError('input', `There is no task "${id}".`, 'pair-watch status lists the tasks.');
  }

  openTask(id: string): Task {
    const task = this.task(id);
    if (task.life === 'open') return task;
    if (task.life === 'new')
      throw new PairWatchError('refused', `Task ${id} has not started yet.`, 'Wait for it to start.');
    throw new PairWatchError('refused', `Task ${id} is retired.`, `Run pair-watch restore ${id} first.`);
  }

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
