import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { type Files, writeFiles } from './repository';
import { type Rig, report, write } from './rig';

/** A turn that writes these files and reports them. */
export function edits(when: RegExp, files: Record<string, string>, more = {}): ScriptedTurn {
  const steps = Object.entries(files).map(([path, content]) => write(path, content));
  return { when, steps: [...steps, report(Object.keys(files), more)] };
}

export const settings = (value: object) => ({ 'pair-watch.settings.json': JSON.stringify(value) });

export const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

export const gitIn = ({ env }: Rig, cwd: string, ...args: string[]) =>
  execaSync('git', args, { cwd, env, extendEnv: false }).stdout;

/** The person commits these files, and no others, in a checkout of theirs. */
export function commit(rig: Rig, files: Files, cwd = rig.root) {
  writeFiles(cwd, files);
  gitIn(rig, cwd, 'add', '--', ...Object.keys(files));
  gitIn(rig, cwd, 'commit', '-qm', 'Work by hand', '--no-verify', '--', ...Object.keys(files));
}

/** Resolves with the task once it has a commit other than `before`. */
export function committed(rig: Rig, task: string, before?: string) {
  return rig.until(({ tasks }) =>
    tasks.find(({ id, phase, commit }) => id === task && phase === 'committed' && commit !== before),
  );
}

/** Sends the seat more to do, and resolves once that is committed. */
export async function followUp(rig: Rig, task: string, text: string) {
  const { tasks } = await rig.json('status');
  await rig.json('send', task, text);
  return committed(rig, task, tasks.find(({ id }) => id === task).commit);
}

export async function answer(rig: Rig, kind: string, text: string) {
  const decision = await rig.decision(kind);
  await rig.json('answer', decision.id, text);
  return decision;
}

/** What the seats' tools returned, oldest first. */
export const toolResults = ({ model }: Rig) => model.requests.map(({ lastResult }) => lastResult).join('\n');

export const eventsOf = (rig: Rig, type: string) =>
  rig
    .journal()
    .split('\n')
    .filter(Boolean)
    .flatMap((line) => {
      const entry = JSON.parse(line);
      return entry.events ?? [entry];
    })
    .filter((event) => event.type === type);
