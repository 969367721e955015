import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Message } from '../agent';

/** What the hook program and the adapter share. It is all on disk, so either can die and nothing is lost. */
export interface SeatFiles {
  folder: string;
  launch: string;
  /** One `LoggedHook` to a line. */
  hookLog: string;
  /** The messages handed to the inbox. */
  sentLog: string;
  /** Holds a file for each settled prompt: the output that its hook waits for. */
  replies: string;
  /** The reply that lets the first prompt go: a text for the model's context. */
  firstContext: string;
  /** Messages that the inbox did not take, a file each, named by id. */
  outbox: string;
  /** Claude Code watches this file, and runs the hook that empties the outbox. */
  bell: string;
  /** What the status line was last told. */
  status: string;
}

/** One run of the CLI. */
export interface LaunchRecord {
  id: string;
  endpoint: { port: number; token: string };
  /** `restore` undoes our changes to the environment; null removes a variable. */
  revive: { argv: string[]; cwd: string; restore: Record<string, string | null> };
  session?: { id: string; fork?: boolean };
  firstPrompt?: string;
  firstMessage?: Message;
  /** When the CLI last listed our tools, in epoch milliseconds. */
  toolsListedAt?: number;
  /** The start-up dialog that was last put to the person. */
  dialog?: { number: number; text?: string };
}

export interface LoggedHook {
  id: string;
  at: number;
  hookPid: number;
  cliPid: number;
  inbox?: string;
  payload: unknown;
}

export function seatFiles(privateDir: string): SeatFiles {
  const folder = join(privateDir, 'claude');
  return {
    folder,
    launch: join(folder, 'launch.json'),
    hookLog: join(folder, 'hooks.jsonl'),
    sentLog: join(folder, 'sent.jsonl'),
    replies: join(folder, 'replies'),
    firstContext: join(folder, 'replies', 'first-prompt'),
    outbox: join(folder, 'outbox'),
    status: join(folder, 'status.json'),
    bell: join(folder, 'bell'),
  };
}

export function readLaunch(files: SeatFiles): LaunchRecord {
  return JSON.parse(readFileSync(files.launch, 'utf8'));
}

/** A reader sees the whole value or none of it. */
export function writeJson(file: string, value: unknown): void {
  writeFileSync(`${file}.part`, JSON.stringify(value), { mode: 0o600 });
  renameSync(`${file}.part`, file);
}
