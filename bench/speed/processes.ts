import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { now, repeat } from './figures';

const TICK_MS = 10;
const WINDOW_MS = 5000;
/** V8 collects what a burst of work left some ten seconds after it. */
const SETTLE_MS = 15_000;

/** Each process's own time, and that of the children that it has waited for. */
function cpuMs(pids: number[]): number {
  const ticks = pids.flatMap((pid) =>
    readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15),
  );
  return ticks.reduce((sum, each) => sum + Number(each), 0) * TICK_MS;
}

export function memoryMb(pids: number[], field: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  const kilobytes = (pid: number): number =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
  return pids.reduce((sum, pid) => sum + kilobytes(pid), 0) / 1024;
}

/** Percent of a core over the whole time, since one window is only a few ticks; memory at the end of each window. */
export async function atRest(pids: number[], windows = 3): Promise<{ cpu: number[]; memory: number[] }> {
  await sleep(SETTLE_MS);
  const [start, before] = [now(), cpuMs(pids)];
  const memory = await repeat(windows, () => sleep(WINDOW_MS).then(() => memoryMb(pids)));
  return { cpu: [(100 * (cpuMs(pids) - before)) / (now() - start)], memory };
}

export interface Cost {
  wall: number;
  cpu: number;
  peakMb: number;
  stdout: string;
}

/** Runs a program to its end under GNU time. */
export async function costOf(command: string[], cwd: string, env: Record<string, string>): Promise<Cost> {
  const { durationMs, stdout, stderr } = await execa('time', ['-f', '%U %S %M', ...command], {
    cwd,
    env,
    extendEnv: false,
    stdin: 'ignore',
  });
  const [user, system, kilobytes] = stderr.split('\n').at(-1).split(' ').map(Number);
  return { wall: durationMs, cpu: (user + system) * 1000, peakMb: kilobytes / 1024, stdout };
}
