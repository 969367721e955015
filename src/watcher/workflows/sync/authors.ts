import { basename, dirname, join } from 'node:path';
import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import type { ToolCall } from '../../../agents/agent';
import { onlyReads } from '../../../audit/shell/readers';
import { isAlive } from '../../../system/processes';
import { isWithin } from '../../../system/sandbox/mounts';
import { markProcesses } from './leftovers';

/**
 * `unsure`: the person, or something that the agent has running. `landing`: the person, or a task that lands in their
 * checkout. Earlier entries outrank later ones.
 */
export const authors = ['agent', 'watcher', 'unsure', 'landing', 'person'] as const;
export type Author = (typeof authors)[number];

/** A time in which an agent may write: anywhere, or with an edit tool only to its paths. */
interface Window {
  session: string;
  call: ToolCall;
  from: number;
  leftovers(): Promise<number[]>;
  closing?: boolean;
}

/** The person may well edit during a command that takes longer. */
const SHORT_COMMAND_MS = 10_000;
/** A formatter hook may rewrite a file just after the agent's edit. */
const AFTER_EDIT_MS = 1000;
/** Those of Vim, Emacs, JetBrains editors, Kate and VS Code. */
const EDITOR_FILE = /^(?:\.(.+)\.(?:sw[a-p]|kate-swp)|\.#(.+)|(.+)(?:~|___jb_tmp___|\.vsctmp))$/;
const SAVE_MS = 2000;
const UNKNOWN_CALL: ToolCall = { id: 'unknown', kind: 'other', label: '', paths: [] };
const LONGEST_RECHECK_MS = 5000;

/** Resolves once the file events that the system has queued have arrived. */
export async function eventsArrived(): Promise<void> {
  await nextTick();
  await nextTick();
}

/** Linux queues an event with the write; macOS gathers them first. */
const EVENT_LAG_MS = process.platform === 'linux' ? 0 : 250;

/** Tells who is writing in a folder at this moment, from what its agents and the watcher have under way. */
export class Authors {
  /** Processes that a finished call left running. */
  readonly background = new Set<number>();
  private readonly windows = new Set<Window>();
  /** While the watcher moves files: to whom a change is then put down. */
  private watcherWrites?: Author;
  private lastEdit?: { paths: string[]; until: number };
  private readonly savingUntil = new Map<string, number>();
  private recheck?: NodeJS.Timeout;

  constructor(
    private readonly folder: string,
    private readonly closed: () => void,
  ) {}

  get busy(): boolean {
    return this.watcherWrites !== undefined || this.windows.size > 0;
  }

  of(path: string): Author {
    const file = join(this.folder, path);
    // An edit also makes the folders above its file, and a temporary file beside it.
    const covers = (paths: string[]): boolean => paths.some((each) => file.startsWith(each) || isWithin(each, file));
    const open = [...this.windows].filter(({ call }) => call.kind !== 'edit' || covers(call.paths));
    const now = Date.now();
    if (open.some(({ from }) => now - from < SHORT_COMMAND_MS)) return 'agent';
    if (this.watcherWrites === 'watcher') return 'watcher';
    if (now < (this.savingUntil.get(path) ?? 0)) return 'person';
    const justEdited = this.lastEdit && now < this.lastEdit.until && this.lastEdit.paths.includes(file);
    return open.length > 0 || this.background.size > 0 || justEdited ? 'unsure' : (this.watcherWrites ?? 'person');
  }

  /** An editor's swap or backup file shows who is about to write the file beside it. */
  noteEditorFile(path: string): void {
    const name = EDITOR_FILE.exec(basename(path))?.slice(1).find(Boolean);
    if (name) this.savingUntil.set(join(dirname(path), name), Date.now() + SAVE_MS);
  }

  /** For a session that was at work before we began to look, so that a command of its may be running. */
  assumeWorking(session: string): void {
    this.windows.add({ session, call: UNKNOWN_CALL, from: 0, leftovers: markProcesses(this.folder) });
  }

  /** `isWriting` is asked again once the events of its last writes are in. */
  async followWatcher(isWriting: () => boolean, as: Author): Promise<void> {
    if (Boolean(this.watcherWrites) === isWriting()) return;
    if (this.watcherWrites) await lastEventsArrived();
    this.watcherWrites = isWriting() ? as : undefined;
    this.closed();
  }

  /** A call may be announced twice: by its hook, and by its CLI. */
  begin(session: string, call: ToolCall): void {
    if (call.kind === 'shell' && onlyReads(call.label)) return;
    const same = this.find(session, call);
    if (same) same.from = Date.now();
    else this.windows.add({ session, call, from: Date.now(), leftovers: markProcesses(this.folder) });
  }

  /** For a call that was refused, and so wrote nothing. */
  cancel(session: string, call: ToolCall): void {
    const window = this.find(session, call);
    if (window) this.windows.delete(window);
  }

  async end(session: string, call: ToolCall): Promise<void> {
    const windows = [call, UNKNOWN_CALL].flatMap((each) => this.find(session, each) ?? []);
    await Promise.all(windows.map((window) => this.close(window)));
  }

  /** A call that fails at once may never be reported as ended. */
  async endTurn(session: string): Promise<void> {
    const open = [...this.windows].filter((window) => window.session === session && !window.closing);
    await Promise.all(open.map((window) => this.close(window)));
    this.lastEdit = undefined;
  }

  /** Nothing tells us when another's child ends, so it is asked after, less and less often. */
  follow(pids: number[], waitMs = 20): void {
    for (const pid of pids) this.background.add(pid);
    clearTimeout(this.recheck);
    if (this.background.size === 0) return;
    this.recheck = setTimeout(async () => {
      const ended = [...this.background].filter((pid) => !isAlive(pid));
      await lastEventsArrived();
      for (const pid of ended) this.background.delete(pid);
      if (ended.length > 0) this.closed();
      this.follow([], Math.min(waitMs * 1.5, LONGEST_RECHECK_MS));
    }, waitMs).unref();
  }

  private find(session: string, { id }: ToolCall): Window | undefined {
    return [...this.windows].find((window) => window.session === session && window.call.id === id && !window.closing);
  }

  private async close(window: Window): Promise<void> {
    window.closing = true;
    const left = await window.leftovers();
    await lastEventsArrived();
    this.windows.delete(window);
    if (left.length > 0) this.follow(left);
    if (window.call.kind === 'edit') this.lastEdit = { paths: window.call.paths, until: Date.now() + AFTER_EDIT_MS };
    this.closed();
  }
}

/** Waits for the events of writes that have only just ended. */
async function lastEventsArrived(): Promise<void> {
  if (EVENT_LAG_MS > 0) await sleep(EVENT_LAG_MS);
  await eventsArrived();
}
