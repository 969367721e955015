import * as z from 'zod';
import { parseJson } from '../../core/json';
import { logError } from '../../system/log';
import { type Follower, followLines } from '../transcript/follow';
import type { LoggedHook } from './files';
import { factsOf, type TimedFact } from './records';
import { PermissionRequest } from './requests';

const SessionStart = z.object({
  hook_event_name: z.literal('SessionStart'),
  session_id: z.string(),
  transcript_path: z.string(),
  source: z.string(),
  model: z.string().optional().catch(undefined),
});
export type SessionStart = z.infer<typeof SessionStart>;

const Logged = z.object({
  id: z.uuid(),
  at: z.number(),
  hookPid: z.number(),
  cliPid: z.number(),
  inbox: z.string().optional(),
  payload: z.discriminatedUnion('hook_event_name', [SessionStart, PermissionRequest]),
});

export interface SessionListener {
  session(hook: LoggedHook, payload: SessionStart): void;
  request(hook: LoggedHook, payload: PermissionRequest): void;
  /** `past`: it was already in the conversation when this run took that up. */
  fact(fact: TimedFact, past: boolean): void;
  /** A session's past has been read. */
  caughtUp(): void;
}

/** Reads, from the start and then as they grow, the hook log and each transcript that it names. */
export class SessionFollower {
  private readonly hookLog: Follower;
  private transcript: Follower | undefined;
  private sessionId: string | undefined;
  private switching = Promise.resolve();
  private closed = false;

  constructor(
    hookLog: string,
    private readonly reader: SessionListener,
  ) {
    this.hookLog = followLines(hookLog, {
      onLine: (line) => {
        const hook = parseJson(Logged, line.toString());
        if (hook?.payload.hook_event_name === 'PermissionRequest') reader.request(hook, hook.payload);
        else if (hook) this.switchTo(hook, hook.payload);
      },
    });
  }

  /** Reads all that is on disk now. A failed read is tried again by the next change. */
  async catchUp(): Promise<void> {
    await flush(this.hookLog);
    await this.switching;
    await flush(this.transcript);
  }

  close(): void {
    this.closed = true;
    void this.hookLog.close();
    void this.transcript?.close();
  }

  private switchTo(hook: LoggedHook, start: SessionStart): void {
    if (start.session_id === this.sessionId) return;
    this.sessionId = start.session_id;
    const since = start.source === 'startup' || start.source === 'clear' ? 0 : hook.at;
    this.switching = this.switching
      .then(async () => {
        await Promise.all([flush(this.hookLog), flush(this.transcript)]);
        await this.transcript?.close();
        if (this.closed) return;
        this.reader.session(hook, start);
        this.transcript = followLines(start.transcript_path, {
          onLine: (line) => {
            for (const fact of factsOf(line)) this.reader.fact(fact, fact.at < since);
          },
        });
        await flush(this.transcript);
        this.reader.caughtUp();
      })
      .catch(logError);
  }
}

async function flush(follower: Follower | undefined): Promise<void> {
  await follower?.flush().catch(logError);
}
