import { readdirSync, readlinkSync } from 'node:fs';
import { execa } from 'execa';
import { isWithin } from '../../system/sandbox/mounts';

/** A relay that Claude Code's sandbox starts with the first command and keeps. */
const SANDBOX_HELPER = /\/socat[^/]*$/;

/** Call before a command. The result lists the processes that began since and still work in the folder. */
export function markProcesses(folder: string): () => Promise<number[]> {
  if (process.platform !== 'linux') {
    const since = Date.now();
    return () => startedSince(since, folder);
  }
  const before = new Set(readdirSync('/proc'));
  return async () =>
    readdirSync('/proc')
      .filter((pid) => !before.has(pid) && isWithin(link(pid, 'cwd'), folder) && !SANDBOX_HELPER.test(link(pid, 'exe')))
      .map(Number);
}

function link(pid: string, name: string): string {
  try {
    return readlinkSync(`/proc/${pid}/${name}`);
  } catch {
    return '/';
  }
}

async function startedSince(since: number, folder: string): Promise<number[]> {
  const options = { env: { LC_ALL: 'C' }, extendEnv: false, cwd: '/', reject: false } as const;
  const { stdout: table } = await execa('/bin/ps', ['-x', '-o', 'pid=,lstart='], options);
  const fresh = [...table.matchAll(/^ *(\d+) +(.+)$/gm)]
    .filter(([, , started = '']) => Date.parse(started) > since - 1000)
    .map(([, pid]) => pid);
  if (fresh.length === 0) return [];
  const { stdout } = await execa('/usr/sbin/lsof', ['-a', '-d', 'cwd', '-Fpn', '-p', fresh.join(',')], options);
  return [...stdout.matchAll(/^p(\d+)\n(?:f.*\n)?n(.+)$/gm)]
    .filter(([, , cwd = '']) => isWithin(cwd, folder))
    .map(([, pid]) => Number(pid));
}
