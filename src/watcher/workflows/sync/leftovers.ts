import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { execa } from 'execa';
import { isWithin } from '../../../system/sandbox/mounts';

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
      .filter((pid) => !before.has(pid) && worksIn(pid, folder))
      .map(Number);
}

function worksIn(pid: string, folder: string): boolean {
  const read = (name: string): string => readFileSync(`/proc/${pid}/${name}`, 'utf8');
  try {
    if (SANDBOX_HELPER.test(readlinkSync(`/proc/${pid}/exe`))) return false;
    if (isWithin(readlinkSync(`/proc/${pid}/cwd`), folder)) return true;
    return read('cmdline').includes(`${folder}/`) && !read('status').includes(`\nPPid:\t${process.pid}\n`);
  } catch {
    return false;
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
