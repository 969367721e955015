import { join, resolve } from 'node:path';
import { describeError, PairWatchError } from '../../core/errors';
import type { RecordPlace, TranscriptFacts } from '../../core/transcript';
import type { Environment } from '../../system/environment';
import { userPlaces } from '../../system/places';
import { agents } from '..';
import { type Checkpoint, checkpoint, loadCheckpoint, saveCheckpoint, stillHolds } from './cache';
import { advance, newScan, notATranscript, type Scan } from './scan';

export interface Transcript {
  /** The facts so far, subagents included. Only what was added since the last call is read. */
  read(): Promise<TranscriptFacts>;
}

/** Less than this is read again in a few milliseconds. */
const WORTH_CACHING_BYTES = 2 * 1024 * 1024;

/** Reads of one file take turns, so that those which a turn's end sets off together find the first one's work cached. */
const latestReads = new Map<string, Promise<unknown>>();

/** With `env`, what was read of a large file is kept in that user's state folder, for the next process. */
export function readTranscript(file: string, env?: Environment): Promise<TranscriptFacts> {
  return openTranscript(file, env).read();
}

export function openTranscript(file: string, env?: Environment): Transcript {
  const main = resolve(file);
  const cache = env && join(userPlaces(env).stateRoot, 'transcripts');
  const checkpoints = new Map<string, Checkpoint>();

  async function scanFile(path: string): Promise<{ scan: Scan; torn: boolean }> {
    const earlier = checkpoints.get(path) ?? (cache ? await loadCheckpoint(cache, path) : undefined);
    checkpoints.delete(path);
    const scan = earlier && (await stillHolds(path, earlier)) ? earlier.scan : newScan();
    const start = scan.offset;
    const torn = await advance(path, scan);
    const now = await checkpoint(path, scan);
    checkpoints.set(path, now);
    // A cache that cannot be written costs only time.
    if (cache && scan.offset - start > WORTH_CACHING_BYTES) await saveCheckpoint(cache, path, now).catch(() => {});
    return { scan, torn };
  }

  async function readAll(): Promise<TranscriptFacts> {
    const found: TranscriptFacts[] = [];
    const files = new Set([main]);
    let unread = 0;
    let delegates = 0;
    for (const path of files) {
      const { scan, torn } = await scanFile(path).catch((error) => {
        if (path === main) throw unreadable(path, error);
        return { scan: newScan(), torn: true };
      });
      const broken = scan.skipped.broken + Number(torn);
      if (!scan.reading) {
        if (path === main) throw notATranscript(path);
        unread += broken;
        continue;
      }
      const { facts, memory } = scan.reading;
      const placed = <Fact extends RecordPlace>(list: Fact[] = []): Fact[] =>
        list.map((fact) => ({ ...fact, file: path }));
      // A subagent may start with a copy of its parent's history.
      const isMain = path === main;
      found.push({
        ...facts,
        commands: placed(facts.commands),
        edits: placed(facts.edits),
        failedEdits: placed(facts.failedEdits),
        humanWords: isMain ? placed(facts.humanWords) : [],
        humanPrompts: isMain ? facts.humanPrompts : 0,
        skipped: { ...scan.skipped, broken },
      });
      delegates += agents[facts.cli].transcripts.delegates(memory);
      for (const child of await agents[facts.cli].transcripts.subagentFiles(path, memory)) files.add(child);
    }
    const merged = mergeFacts(found);
    merged.skipped.broken += unread;
    const unreadDelegates = delegates - (found.length - 1);
    return unreadDelegates > 0 ? { ...merged, unreadDelegates } : merged;
  }

  return {
    read() {
      const result = (latestReads.get(main) ?? Promise.resolve()).then(readAll, readAll);
      latestReads.set(main, result);
      return result.finally(() => latestReads.get(main) === result && latestReads.delete(main));
    },
  };
}

/** Several sessions as one, in order of time. The first gives the CLI and the folder. */
export function mergeFacts(list: TranscriptFacts[]): TranscriptFacts {
  const [first] = list;
  if (!first) throw new PairWatchError('input', 'There is no transcript to read.');
  const sum = (of: (facts: TranscriptFacts) => number): number => list.reduce((total, facts) => total + of(facts), 0);
  const inOrder = <Fact extends RecordPlace>(of: (facts: TranscriptFacts) => Fact[]): Fact[] =>
    list.length === 1 ? [...of(first)] : list.flatMap(of).sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
  return {
    cli: first.cli,
    cwd: first.cwd,
    toolCalls: sum((facts) => facts.toolCalls),
    commands: inOrder((facts) => facts.commands),
    edits: inOrder((facts) => facts.edits),
    failedEdits: inOrder((facts) => facts.failedEdits ?? []),
    serverTools: list.some(({ serverTools }) => serverTools)
      ? list.flatMap(({ serverTools = [] }) => serverTools)
      : undefined,
    unreadDelegates: sum((facts) => facts.unreadDelegates ?? 0) || undefined,
    humanWords: inOrder((facts) => facts.humanWords),
    humanPrompts: sum((facts) => facts.humanPrompts),
    outputTokens: sum((facts) => facts.outputTokens),
    skipped: { unknown: sum((facts) => facts.skipped.unknown), broken: sum((facts) => facts.skipped.broken) },
  };
}

function unreadable(file: string, error: NodeJS.ErrnoException): PairWatchError {
  if (error instanceof PairWatchError) return error;
  if (error.code === 'EISDIR') return notATranscript(file);
  const message =
    error.code === 'ENOENT' ? `There is no transcript at ${file}.` : `${file} cannot be read: ${describeError(error)}.`;
  return new PairWatchError('input', message, 'Check the path.', { cause: error });
}
