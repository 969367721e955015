import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';

/** Names one process for good: a later process with the same pid has another start. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

interface ProcessEntry extends ProcessIdentity {
  parent: number;
  /** Its session on Linux; its process group on macOS, whose ps shows no session. */
  leader: number;
}

const LINUX = process.platform === 'linux';
const GRACE_MS = 3000;
let bootId: string | undefined;

/** A process that has ended but was not yet collected by its parent counts as gone. */
export function isAlive(pid: number): boolean {
  if (LINUX) return linuxProcess(pid) !== undefined;
  return pid > 0 && signal(pid, 0);
}

export async function identifyProcess(pid: number): Promise<ProcessIdentity | undefined> {
  const entry = LINUX ? linuxProcess(pid) : (await listProcesses()).find((other) => other.pid === pid);
  return entry && { pid, started: entry.started };
}

/**
 * Ends a process, its descendants, and the orphans of any session that one of them leads: terminate, wait, kill.
 * The process itself may have gone already. Pass an identity for a pid that was read from disk.
 */
export async function endProcessTree(root: number | ProcessIdentity): Promise<void> {
  const pid = typeof root === 'number' ? root : root.pid;
  if (!(pid > 1)) return;
  if (typeof root !== 'number' && !(await mayStillOwnPid(root))) return;
  const known = new Map<number, string>();
  const killAt = Date.now() + GRACE_MS;
  while (Date.now() < killAt + GRACE_MS) {
    const members = membersOf(pid, known, await listProcesses());
    if (members.length === 0) return;
    for (const member of members) {
      if (Date.now() >= killAt) signal(member.pid, 'SIGKILL');
      else if (!known.has(member.pid)) signal(member.pid, 'SIGTERM');
      known.set(member.pid, member.started);
    }
    await sleep(25);
  }
}

/** Ends every process that was started with this `NAME=value`, which finds those that have left their parent and session. */
export async function endProcessesWith(variable: string): Promise<void> {
  await Promise.all((await processesWith(variable)).map(endProcessTree));
}

async function processesWith(variable: string): Promise<number[]> {
  if (LINUX) {
    const pids = (await listProcesses()).map(({ pid }) => pid);
    // Another user's environment cannot be read.
    const environments = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/environ`, 'utf8').catch(() => '')));
    return pids.filter((_, index) => environments[index]?.split('\0').includes(variable));
  }
  const rows = (await ps('-xEww', '-o', 'pid=,command=')).map((line) => line.trim().split(' '));
  return rows.filter((words) => words.includes(variable)).map(([pid]) => Number(pid));
}

async function ps(...args: string[]): Promise<string[]> {
  const { stdout } = await execa('/bin/ps', args, { env: { LC_ALL: 'C', TZ: 'UTC' }, extendEnv: false, lines: true });
  return stdout;
}

async function mayStillOwnPid(root: ProcessIdentity): Promise<boolean> {
  const current = await identifyProcess(root.pid);
  if (current) return current.started === root.started;
  return LINUX && root.started.startsWith(currentBoot());
}

/** `known` keeps hold of descendants whose parent has ended since the last look. */
function membersOf(root: number, known: Map<number, string>, table: ProcessEntry[]): ProcessEntry[] {
  const pids = new Set([root, ...known.keys()]);
  for (const { pid, started } of table) if (known.has(pid) && known.get(pid) !== started) pids.delete(pid);
  const others = table.filter(({ pid }) => pid !== process.pid);
  // A set's iterator also visits what is added on the way.
  for (const member of pids) {
    for (const { pid, parent, leader } of others) if (parent === member || leader === member) pids.add(pid);
  }
  return others.filter(({ pid }) => pids.has(pid));
}

/** Whether a live process is still in the session that `pid` led. */
export async function hasFollowers(pid: number): Promise<boolean> {
  return (await listProcesses()).some(({ leader }) => leader === pid);
}

async function listProcesses(): Promise<ProcessEntry[]> {
  if (LINUX) return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && linuxProcess(Number(name))) || []);
  return (await ps('-A', '-o', 'pid=,ppid=,pgid=,state=,lstart=')).flatMap((line) => {
    const [pid, parent, leader, state, ...started] = line.trim().split(/\s+/);
    if (state?.startsWith('Z')) return [];
    return { pid: Number(pid), parent: Number(parent), leader: Number(leader), started: started.join(' ') };
  });
}

function linuxProcess(pid: number): ProcessEntry | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch {
    return undefined;
  }
  // The program's name comes first, in brackets, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (fields[0] === 'Z') return undefined;
  return { pid, parent: Number(fields[1]), leader: Number(fields[3]), started: `${currentBoot()}/${fields[19]}` };
}

function currentBoot(): string {
  bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  return bootId;
}

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
