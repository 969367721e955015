import { setTimeout as sleep } from 'node:timers/promises';
import type { ToolCall } from '../../../agents/agent';
import { readTranscript } from '../../../agents/transcript';
import { onlyReads } from '../../../audit/shell/readers';
import { type Configuration, DEFAULT_SYNC } from '../../../core/settings';
import type { Environment } from '../../../system/environment';
import type { SessionEvent } from '../../kernel/sessions/session';
import { AT_LATER_WRITE, AT_PROMPT, AT_WRITE, describeChanges } from './notice';
import type { Change } from './queue';
import type { Tracker } from './tracker';

/** A CLI's record lags the conversation. */
const RECORD_LAG_MS = 3000;
const PAUSE_MS = 50;
/** A record that never shows a reply must not stop the agent for good. */
const LONGEST_HOLD_MS = 60_000;

export function syncSettings({ settings, user }: Configuration): typeof DEFAULT_SYNC & { ignore: string[] } {
  return {
    ignore: [...(user.ignore ?? []), ...(settings.ignore ?? [])],
    debounceMs: settings.debounceMs ?? user.debounceMs ?? DEFAULT_SYNC.debounceMs,
    maxDiffLines: settings.maxDiffLines ?? user.maxDiffLines ?? DEFAULT_SYNC.maxDiffLines,
  };
}

/** Edit sync as one seat or chat meets it. */
export class SyncSession {
  constructor(
    readonly tracker: Tracker,
    readonly id: string,
    private readonly configuration: Configuration,
    private readonly repliedSince: (time: number) => Promise<boolean>,
  ) {}

  async beforePrompt(): Promise<string | undefined> {
    const queue = this.tracker.queueOf(this.id);
    queue.confirm(Date.now());
    await this.tracker.settle();
    const notice = await this.show(AT_PROMPT, queue.take(queue.byPerson));
    // A new session's queue must outlive a restart too.
    this.tracker.save();
    return notice;
  }

  async beforeTool(call: ToolCall): Promise<string | undefined> {
    const { tracker, id } = this;
    if (call.kind === 'shell' && onlyReads(call.label)) return undefined;
    const queue = tracker.queueOf(id);
    const sentAt = Math.max(...queue.sentBefore(call, tracker.folder).map(({ sentAt = 0 }) => sentAt));
    if (sentAt > 0) {
      tracker.authors.cancel(id, call);
      if (await this.hasRead(sentAt)) queue.confirm(sentAt);
    }
    await tracker.settle();
    const due = queue.sendBefore(call, tracker.folder);
    if (due.length === 0 && queue.sentBefore(call, tracker.folder).length === 0) {
      tracker.authors.begin(id, call);
      return undefined;
    }
    tracker.save();
    return (await this.show(AT_WRITE, due)) ?? AT_LATER_WRITE;
  }

  onEvent(event: SessionEvent): void {
    const { authors } = this.tracker;
    if (event.type === 'tool-started' && event.call.kind !== 'other') authors.begin(this.id, event.call);
    if (event.type === 'tool-refused') authors.cancel(this.id, event.call);
    if (event.type === 'tool-ended') void authors.end(this.id, event.call);
    // A chat's interrupted turn has no end but the next prompt.
    if (event.type === 'turn-ended' || event.type === 'prompt') void authors.endTurn(this.id);
  }

  /** Not while the model's calls are still those of the reply that was refused. */
  private async hasRead(sentAt: number): Promise<boolean> {
    for (const deadline = Date.now() + RECORD_LAG_MS; Date.now() < deadline; await sleep(PAUSE_MS)) {
      if (await this.repliedSince(sentAt).catch(() => false)) return true;
    }
    return Date.now() > sentAt + LONGEST_HOLD_MS;
  }

  private async show(opening: string, changes: Change[]): Promise<string | undefined> {
    if (changes.length === 0) return undefined;
    const { maxDiffLines } = syncSettings(this.configuration);
    return `${opening}\n\n${await describeChanges(changes, this.tracker.contents, maxDiffLines)}`;
  }
}

/** Whether any of these sessions ran a command or made an edit since then. One that cannot be read may have. */
export async function actedSince(transcripts: string[], time: number, env: Environment): Promise<boolean> {
  const acted = transcripts.map((file) =>
    readTranscript(file, env).then(
      ({ commands, edits }) => [...commands, ...edits].some((fact) => (fact.time ?? time) >= time),
      (error) => error.cause?.code !== 'ENOENT',
    ),
  );
  return (await Promise.all(acted)).includes(true);
}
