import { describeError, type ErrorData, PairWatchError } from '../../core/errors';
import type { Event } from '../../core/events';
import { isRetired } from '../../core/progress';
import type { Decision, Task } from '../../core/state';
import { fenced } from '../../core/text';
import { forTask, logError } from '../../system/log';
import { explained } from './disk-space';
import { questionOf, retry } from './options';
import type { Ask, Effect, Job, RequestedJob, Runner, Watcher } from './workflow';

interface Run {
  task: Task;
  job: Job;
  abort: AbortController;
  ended: boolean;
}

interface Request {
  task?: Task;
  job: RequestedJob;
  abort: AbortController;
  started: boolean;
  done: Promise<void>;
}

/** After a start, seats need a moment to tell what happened meanwhile. Nothing timed acts before then. */
const CATCH_UP_MS = 3000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class EffectRunner implements Runner {
  private readonly runs = new Map<string, Run>();
  private readonly requests = new Set<Request>();
  private asks = new Map<string, Ask>();
  private jobs = new Map<string, [Task, Job]>();
  private timer?: NodeJS.Timeout;
  private readonly caughtUpAt = Date.now() + CATCH_UP_MS;

  constructor(private readonly watcher: Watcher) {}

  start(): void {
    this.watcher.store.consequences = () => this.plan();
    this.watcher.store.onChange(() => this.startAndAbort());
    this.watcher.store.record();
  }

  askOf({ task, key, closed }: Decision): Ask | undefined {
    return closed ? undefined : this.asks.get(`${task} ${key}`);
  }

  running(task?: Task): Job[] {
    return [...this.runs.values()].filter((run) => !run.ended && (!task || run.task === task)).map(({ job }) => job);
  }

  get isIdle(): boolean {
    return this.requests.size === 0 && this.running().length === 0;
  }

  request(job: RequestedJob, task?: Task): Promise<void> {
    const earlier = [...this.requests].findLast((each) => each.task === task && each.job.key === job.key);
    if (earlier && !earlier.started) return Object.assign(earlier, { job }).done;
    const done = Promise.resolve(earlier?.done).then(() => forTask(task?.id, () => this.performRequest(request)));
    const request: Request = { task, job, abort: new AbortController(), started: false, done };
    this.requests.add(request);
    return done;
  }

  private async performRequest(request: Request): Promise<void> {
    const { task, job, abort } = request;
    request.started = true;
    try {
      if (!task || task.life === 'open') await job.run(abort.signal);
    } catch (error) {
      if (!abort.signal.aborted) logError(error, `${job.title} failed`);
    }
    this.requests.delete(request);
    this.watcher.store.announce();
  }

  /** Gathers what is wanted, and returns the first events that must be recorded for it. */
  private plan(): Event[] {
    const { state } = this.watcher;
    const now = Date.now();
    let wakeAt = Number.POSITIVE_INFINITY;
    this.asks = new Map();
    this.jobs = new Map();
    for (const task of state.tasks.values()) {
      if (isRetired(task) && task.openDecisions.size === 0) continue;
      for (const effect of this.wanted(task)) {
        const due = effect.notBefore === undefined ? now : Math.max(effect.notBefore, this.caughtUpAt);
        const alreadyAsked = 'question' in effect && task.openDecisions.has(effect.key);
        if (due > now && !alreadyAsked) wakeAt = Math.min(wakeAt, due);
        else if ('record' in effect) return effect.record;
        else if ('run' in effect) this.jobs.set(`${task.id} ${effect.key}`, [task, effect]);
        else if (!task.answeredKeys.has(effect.key)) {
          this.asks.set(`${task.id} ${effect.key}`, effect);
          if (!alreadyAsked) return [opened(task, effect, `d${state.decisions.size + 1}`)];
        }
      }
      const unwanted = [...task.openDecisions.values()].filter((decision) => !this.askOf(decision));
      if (unwanted.length > 0) return unwanted.map(({ id }) => ({ type: 'decision.withdrawn', task: task.id, id }));
    }
    clearTimeout(this.timer);
    if (Number.isFinite(wakeAt))
      this.timer = setTimeout(() => this.watcher.store.record(), Math.min(wakeAt - now, LONGEST_TIMER_MS));
    return [];
  }

  private *wanted(task: Task): Iterable<Effect> {
    if (isRetired(task)) return;
    const { workflows, state, lastConfiguration } = this.watcher;
    for (const workflow of workflows) {
      for (const effect of workflow.next?.(task, state, lastConfiguration) ?? []) {
        const failure = 'run' in effect ? task.failures.get(effect.key) : undefined;
        yield 'run' in effect && failure?.error ? retryAsk(task, effect, failure.error, failure.count) : effect;
      }
    }
  }

  private startAndAbort(): void {
    for (const { task, abort } of this.requests) if (task && task.life !== 'open') abort.abort();
    for (const [id, run] of this.runs) {
      if (!this.jobs.has(id)) run.abort.abort();
      if (run.ended && run.abort.signal.aborted) this.runs.delete(id);
    }
    for (const [id, [task, job]] of this.jobs) {
      if (this.runs.has(id)) continue;
      const run = { task, job, abort: new AbortController(), ended: false };
      this.runs.set(id, run);
      // Later, so that a job never records from inside the change that started it.
      const perform = (): Promise<void> => forTask(task.id, () => this.perform(run));
      queueMicrotask(() => void (job.exclusive ? this.watcher.exclusive(task, perform) : perform()));
    }
  }

  /** A result that cannot be recorded ends the watcher, which is safe: the next one runs the job again. */
  private async perform(run: Run): Promise<void> {
    const { task, job, abort } = run;
    let events: Event[] = [];
    try {
      if (!abort.signal.aborted) events = await job.run(this.watcher, abort.signal);
    } catch (thrown) {
      if (!abort.signal.aborted) {
        if (!(thrown instanceof PairWatchError)) logError(thrown, `${job.title} failed`);
        const error = explained(this.watcher, thrown);
        events = job.failed?.(error) ?? [{ type: 'effect.failed', task: task.id, key: job.key, error }];
      }
    }
    run.ended = true;
    if (!job.quiet) this.watcher.live(task).step = undefined;
    this.watcher.store.record(...events);
  }
}

function opened(task: Task, ask: Ask, id: string): Event {
  const { key, kind, seat } = ask;
  return { type: 'decision.opened', task: task.id, id, key, kind, seat, question: questionOf(ask) };
}

function retryAsk(task: Task, { key, title }: Job, error: ErrorData, count: number): Ask {
  return {
    key: `failed ${key} ${count}`,
    kind: 'error',
    question: `${title} failed. Try again?`,
    detail: fenced(describeError(error)),
    options: [retry(() => [{ type: 'effect.retried', task: task.id, key }])],
  };
}
