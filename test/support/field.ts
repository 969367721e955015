import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execaSync } from 'execa';
import { expect } from 'vitest';
import type { Script, Step } from '../../src/demo/model';
import { approve } from '../../src/demo/sample';
import { watcherFiles } from '../../src/protocol/wire';
import { isAlive } from '../../src/system/processes';
import { writeFiles } from './repository';
import type { Rig } from './rig';
import { read } from './tasks';

export const ask = (question: string): Step => ({ tool: 'ask', input: { question } });

/** A model that is told its steps as a test goes along. `cue` returns the word that sets them off. */
export function cuedModel() {
  const plays: Step[][] = [];
  const script: Script = (request) => {
    if (request.kind === 'headless') return approve(request);
    const number = [...request.message.matchAll(/cue(\d+)x/g)].at(-1)?.[1];
    return plays[Number(number)]?.[request.step] ?? { say: 'Done.' };
  };
  return { script, cue: (...steps: Step[]) => `cue${plays.push(steps) - 1}x` };
}

/** Puts programs ahead of the real ones, for every client and watcher that starts from here on. */
export function shadow({ env, home }: Rig, programs: Record<string, string>) {
  const folder = join(home.root, 'shadows');
  const scripts = Object.entries(programs).map(([name, body]) => [name, `#!/bin/sh\n${body}\n`]);
  writeFiles(folder, Object.fromEntries(scripts));
  if (!env.PATH.startsWith(folder)) env.PATH = folder + delimiter + env.PATH;
  return folder;
}

export function watcherPid({ places }: Rig) {
  const { pid } = watcherFiles(places);
  return existsSync(pid) ? Number(read(pid)) : 0;
}

export async function kill(...pids: number[]) {
  for (const pid of pids) {
    expect(pid).toBeGreaterThan(1);
    if (isAlive(pid)) process.kill(pid, 'SIGKILL');
  }
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
}

/** Processes of this rig, by their command line, other than its watcher. */
export function processesOf(rig: Rig) {
  const lines = execaSync('ps', ['-eo', 'pid=,args=', '-ww']).stdout.split('\n');
  return lines.filter((line) => line.includes(rig.home.root) && !line.includes('watcher.mjs'));
}

export const panePid = (rig: Rig, seat: string) =>
  Number(rig.tmux('list-panes', '-t', `=${seat}:`, '-F', '#{pane_pid}').split('\n')[0]);

export const tmuxPid = (rig: Rig, seat: string) => Number(rig.tmux('display', '-p', '-t', `=${seat}:`, '#{pid}'));

export const codexServerPid = ({ places }: Rig, seat: string): number =>
  JSON.parse(read(places.state, 'seats', seat, 'codex-seat.json')).server.pid;

/** Resolves with the model's first request after the newest message came to hold this text. */
export async function heard({ model }: Rig, text: string) {
  const find = () => model.requests.find(({ kind, message }) => kind === 'chat' && message.includes(text));
  await expect.poll(find, { message: `the model hears ${text}` }).toBeDefined();
  return find();
}

export const decisionOn = (rig: Rig, question: string) =>
  rig.until(({ decisions }) => decisions.find((each) => each.question.includes(question)));

export function filesHolding(folder: string, text: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => readFileSync(file).includes(text));
}
