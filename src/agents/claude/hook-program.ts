import { appendFileSync, existsSync, readFileSync, watch } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { withoutMarkers } from '../../system/environment';
import { type LaunchRecord, type LoggedHook, readLaunch, seatFiles } from './files';
import { emptyOutbox } from './outbox';

/**
 * `revive` starts the watcher if it has died. `start` and `ask` log their event and do the same, and then wait: for
 * the first message, and for the reply. `fetch` hands over the messages in the outbox.
 */
export type HookAction = 'revive' | 'start' | 'ask' | 'fetch';

export interface HookOutcome {
  stdout?: string;
  /** Wakes the model with this text. */
  wake?: string;
}

const REVIVE_WAIT_MS = 20_000;

export async function runHook(action: HookAction, privateDir: string): Promise<HookOutcome> {
  const files = seatFiles(privateDir);
  const payload = await json(process.stdin);
  if (action === 'fetch') return { wake: await emptyOutbox(files) };
  const id = crypto.randomUUID();
  const cliPid = Number(process.env.CLAUDE_PID ?? process.ppid);
  if (action !== 'revive') {
    const inbox = process.env.CLAUDE_CODE_MESSAGING_SOCKET;
    const entry: LoggedHook = { id, at: Date.now(), hookPid: process.pid, cliPid, inbox, payload };
    // The leading newline seals off a line that a killed hook left unfinished.
    appendFileSync(files.hookLog, `\n${JSON.stringify(entry)}\n`, { mode: 0o600 });
  }
  const launch = readLaunch(files);
  const revived = revive(launch);
  if (action === 'ask') return { stdout: await waitForReply(join(files.replies, id), cliPid) };
  await revived;
  if (action !== 'start') return {};
  const holdsPrompt = launch.firstPrompt !== undefined && (payload as { source?: string }).source === 'startup';
  const context = holdsPrompt && (await waitForReply(files.firstContext, cliPid));
  const additionalContext = context ? JSON.parse(context) : undefined;
  const hookSpecificOutput = { hookEventName: 'SessionStart', watchPaths: [files.bell], additionalContext };
  return { stdout: JSON.stringify({ hookSpecificOutput }) };
}

async function revive({ endpoint, revive: { argv, cwd, restore } }: LaunchRecord): Promise<void> {
  if (await answers(endpoint)) return;
  const { execa } = await import('execa');
  const [program = '', ...args] = argv;
  const restored = Object.entries(restore).map(([name, value]) => [name, value ?? undefined]);
  const env = withoutMarkers({ ...process.env, ...Object.fromEntries(restored) });
  execa(program, args, { cwd, env, extendEnv: false, detached: true, stdio: 'ignore', reject: false }).unref();
  const deadline = Date.now() + REVIVE_WAIT_MS;
  while (Date.now() < deadline && !(await answers(endpoint))) await sleep(100);
}

function answers({ port, token }: LaunchRecord['endpoint']): Promise<boolean> {
  const headers = { authorization: `Bearer ${token}` };
  const signal = AbortSignal.timeout(REVIVE_WAIT_MS);
  return new Promise((resolve) => {
    // An agent of its own keeps the call away from any proxy.
    request({ host: '127.0.0.1', port, path: '/hook', method: 'POST', headers, agent: false, signal })
      .on('response', (response) => resolve(response.resume().statusCode === 200))
      .on('error', () => resolve(false))
      .end('{}');
  });
}

function waitForReply(file: string, cliPid: number): Promise<string> {
  return new Promise((resolve) => {
    const look = (): void => {
      try {
        if (existsSync(file)) resolve(readFileSync(file, 'utf8'));
        else process.kill(cliPid, 0);
      } catch {
        resolve('');
      }
    };
    watch(dirname(file), look);
    // A CLI that is killed leaves its hooks running.
    setInterval(look, 3000);
    look();
  });
}
