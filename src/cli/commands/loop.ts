import { mkdir, readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import colors from 'picocolors';
import { PairWatchError } from '../../core/errors';
import { type LoopSummary, stopConditions, stopReasons } from '../../core/loop';
import { pair } from '../../core/pair';
import { oneLine } from '../../core/text';
import type { Overview } from '../../core/views';
import { withWatcher } from '../../protocol/client';
import type { Input } from '../../protocol/operations';
import { type PairStarted, pairOperations } from '../../protocol/pair-operations';
import { withoutMarkers } from '../../system/environment';
import { git } from '../../system/git';
import type { CommandResult, Invocation } from '../command';
import { describeTask } from '../overview-text';
import { timelineFeed } from '../timeline-feed';
import { call, follow } from '../watcher-calls';
import { connectToStart } from './start';

type Flag = 'untilTestsPass' | 'untilChecklistComplete' | 'untilCleanGit' | 'mcp' | 'resume' | 'healthcheckOnly';
type Text =
  'maxIterations' | 'turnTimeout' | 'claudeModel' | 'codexModel' | 'claudeEffort' | 'codexEffort' | 'workspace';
type LoopOptions = Partial<Record<Flag, boolean> & Record<Text, string>> & Omit<Input<'loop'>, 'maxIterations'>;

export async function run(given: Invocation, goal: string | undefined, options: LoopOptions): Promise<CommandResult> {
  if (options.healthcheckOnly) return healthcheck(given);
  const invocation = options.workspace ? { ...given, cwd: resolve(given.cwd, options.workspace) } : given;
  const input = inputOf(given, goal ?? '', options);
  const since = Date.now();
  const started = await (options.resume
    ? call(invocation, 'loop_resume', { name: goal ?? options.sessionName, iterations: input.maxIterations })
    : start(invocation, input, options));
  const say = (text: string): void => void (invocation.json || process.stdout.write(`${text}\n`));
  say(`Loop ${colors.bold(started.task)}. Ctrl+C leaves it running; pair-watch cancel ${started.task} stops it.`);
  for (const note of started.notes) say(colors.yellow(oneLine(note, 400)));

  const feed = timelineFeed(started.task, ({ text }) => say(`${colors.cyan('•')} ${text}`), since);
  const overview = await follow(invocation, (overview, client) => {
    // A failed call means that the watcher has gone; the next one catches up.
    if (!invocation.json) feed(client.call).catch(() => {});
    return hasSettled(overview, started.task) ? overview : undefined;
  });
  const summary = await withWatcher(invocation, (client) =>
    feed(client.call).then(() => client.call('loop_status', { task: started.task })),
  );
  const task = overview?.tasks.find(({ id }) => id === started.task);
  const reason = summary.stopReason ? stopReasons[summary.stopReason] : 'it was retired';
  const text = `\nThe loop stopped: ${reason}. Its logs are in ${summary.logDir}.\n${task ? describeTask(task, [], overview?.decisions) : ''}`;
  const finished = task?.phase === 'committed' || task?.phase === 'answered';
  return {
    value: { ...started, ...summary, phase: task?.phase },
    text,
    exitCode: finished && reachedItsAim(summary) ? 0 : 1,
  };
}

/** A running loop is cancellable; a stopped one is too while the gate works on its result. */
function hasSettled({ tasks }: Overview, id: string): boolean {
  const task = tasks.find((each) => each.id === id);
  return !task || task.phase === 'retired' || (!task.cancellable && task.phase !== 'verifying');
}

function reachedItsAim({ stopReason, stopConditions: { configured } }: LoopSummary): boolean {
  return stopReason === 'conditions-met' || !Object.values(configured).some(Boolean);
}

async function start(invocation: Invocation, input: Input<'loop'>, { workspace }: LoopOptions): Promise<PairStarted> {
  if (!input.goal.trim())
    throw new PairWatchError('input', 'The goal is empty.', 'Say what the two should do, or pass --resume.');
  if (workspace) await makeRepositoryIfNew(invocation);
  const client = await connectToStart(invocation, { goal: input.goal, reviewer: input.reviewer });
  return client.call('loop', input).finally(client.close);
}

async function makeRepositoryIfNew({ cwd, env }: Invocation): Promise<void> {
  await mkdir(cwd, { recursive: true });
  if ((await readdir(cwd)).length > 0) return;
  const context = { cwd, env: withoutMarkers(env) };
  await git(context, ['init', '-q']);
  await git(context, ['commit', '-q', '--allow-empty', '-m', 'Start the project']);
}

function inputOf({ cwd }: Invocation, goal: string, options: LoopOptions): Input<'loop'> {
  const { untilTestsPass, untilChecklistComplete, untilCleanGit, claudeModel, codexModel, claudeEffort, codexEffort } =
    options;
  const conditions = {
    'tests-pass': untilTestsPass,
    'checklist-complete': untilChecklistComplete,
    'clean-git': untilCleanGit,
  };
  const sameName = Object.entries(options).filter(([name]) => name in pairOperations.loop.input.shape);
  return {
    ...Object.fromEntries(sameName),
    goal,
    maxIterations: positive('--max-iterations', options.maxIterations),
    turnTimeoutSeconds: positive('--turn-timeout', options.turnTimeout),
    until: stopConditions.filter((condition) => conditions[condition]),
    models: { claude: claudeModel, codex: codexModel },
    efforts: { claude: claudeEffort, codex: codexEffort },
    delegation: options.mcp,
    logDir: options.logDir && resolve(cwd, options.logDir),
  };
}

function positive(flag: string, text?: string): number | undefined {
  if (text === undefined) return undefined;
  if (Number(text) > 0) return Number(text);
  throw new PairWatchError('input', `${flag} takes a number above zero, not "${text}".`);
}

/** The doctor is content with one CLI; a loop wants both. */
async function healthcheck(invocation: Invocation): Promise<CommandResult> {
  const result = await (await import('./doctor')).run(invocation);
  const { agents } = await import('../../agents');
  const probes = await Promise.all(pair.map((cli) => agents[cli].probe(withoutMarkers(invocation.env))));
  return probes.some(({ problem }) => problem)
    ? { ...result, text: `${result.text}\nA loop would skip the CLI that cannot run.`, exitCode: 2 }
    : result;
}
