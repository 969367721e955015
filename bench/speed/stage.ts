import { EventEmitter } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Cli } from '../../src/core/candidate';
import type { Overview, SeatView, TaskView } from '../../src/core/views';
import type { Step } from '../../src/demo/model';
import { approve } from '../../src/demo/sample';
import { connect } from '../../src/protocol/client';
import { tmuxPid } from '../../test/support/field';
import { createRig, programs, type Rig, report } from '../../test/support/rig';
import { now } from './figures';

export type Move = Step | (() => Step | Promise<Step>);
export type Stage = Awaited<ReturnType<typeof openStage>>;

export const cliCommand = [process.execPath, join(programs, 'cli.mjs')];
export const CHECK = 'node -e 0';
const WAIT_MS = 180_000;

/** The test rig, with a model that plays whatever moves a message names. A brief is answered with no change. */
export async function openRig(files: Record<string, string>) {
  const plays: Move[][] = [];
  const rig = await createRig(
    (request) => {
      if (request.kind === 'headless') return approve(request);
      const named = plays[Number(/play (\d+)/.exec(request.message)?.[1])];
      const move = (named ?? (/Your task/.test(request.message) ? [report([])] : []))[request.step] ?? { say: 'Done.' };
      return typeof move === 'function' ? move() : move;
    },
    { files },
  );
  return { ...rig, messageFor: (moves: Move[]): string => `play ${plays.push(moves) - 1}` };
}

/** The same, with a client that follows the overview as an editor window does. */
async function openStage(files: Record<string, string>) {
  const rig = await openRig(files);
  const client = await connect({ cwd: rig.root, env: rig.env, programs });
  const changes = new EventEmitter().setMaxListeners(0);
  let overview: Overview;
  await client.watch((next) => {
    overview = next;
    changes.emit('change');
  });

  /** Resolves with the time at which the client first held such an overview. */
  const when = (holds: (overview: Overview) => unknown): Promise<number> =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`Never saw ${holds} in ${JSON.stringify(overview)}`)), WAIT_MS);
      const check = (): void => {
        if (!holds(overview)) return;
        resolve(now());
        clearTimeout(timer);
        changes.off('change', check);
      };
      changes.on('change', check);
      check();
    });
  const whenTask = (task: string, holds: (task: TaskView, seat: SeatView) => unknown): Promise<number> =>
    when(({ tasks, seats }) => {
      const view = tasks.find(({ id }) => id === task);
      return (
        view &&
        holds(
          view,
          seats.find((seat) => seat.task === task),
        )
      );
    });
  const finished = (task: string): Promise<number> =>
    whenTask(task, ({ phase }, { status }) => status === 'idle' && ['answered', 'committed'].includes(phase));

  return {
    ...rig,
    client,
    when,
    whenTask,
    finished,
    /** Beside the agents' CLIs, only the watcher and each seat's tmux server stay running. */
    ourProcesses: (): number[] => [
      client.pid,
      ...readdirSync(rig.places.sockets)
        .filter((name) => existsSync(rig.tmuxSocket(name)))
        .map((seat) => tmuxPid(rig, seat)),
    ],
    startTask: (cli: Cli) =>
      client.call('start', { goal: 'Look around', implementer: cli, reviewer: cli, checks: [CHECK] }),
    recordedAt: (type: string, matches: (event) => boolean): number => recordedAt(rig, type, matches),
  };
}

/** When the journal first recorded such an event. */
export function recordedAt(rig: Rig, type: string, matches: (event) => boolean): number {
  return rig
    .journal()
    .split('\n')
    .filter((line) => line.includes(`"${type}"`))
    .map((line) => JSON.parse(line))
    .find(({ events }) => events.some((event) => event.type === type && matches(event))).at;
}

export async function withStage(files: Record<string, string>, use: (stage: Stage) => Promise<void>): Promise<void> {
  const stage = await openStage(files);
  await use(stage).finally(stage.close);
}

/** The times that both CLIs put on their own end-of-turn records, in order. */
export function turnEnds(home: string, cli: Cli): number[] {
  const folder = join(home, cli === 'claude' ? '.claude/projects' : '.codex/sessions');
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n'))
    .filter((line) => /"subtype":"turn_duration"|"type":"task_complete"/.test(line))
    .map((line) => Date.parse(JSON.parse(line).timestamp))
    .sort((a, b) => a - b);
}
