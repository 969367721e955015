import { openTranscript, type Transcript } from '../../agents/transcript';
import type { TranscriptFacts } from '../../core/transcript';
import type { Environment } from '../../system/environment';
import { realTarget } from '../../system/files';

const MOST_OPEN_TRANSCRIPTS = 20;

/** The most lately read comes last. */
const transcripts = new Map<string, Transcript>();

/** Reads only what was added since the last call. Throws a PairWatchError if the file cannot be read. */
export function factsIn(file: string, env: Environment): Promise<TranscriptFacts> {
  const transcript = transcripts.get(file) ?? openTranscript(file, env);
  transcripts.delete(file);
  transcripts.set(file, transcript);
  for (const old of [...transcripts.keys()].slice(0, -MOST_OPEN_TRANSCRIPTS)) transcripts.delete(old);
  return transcript.read();
}

/** A long session edits the same few files again and again, so each is looked up once. */
export function withRealPaths(edits: TranscriptFacts['edits']): TranscriptFacts['edits'] {
  const paths = new Set(edits.map(({ path }) => path));
  const real = new Map([...paths].map((path) => [path, realTarget(path)]));
  return edits.map((edit) => ({ ...edit, path: real.get(edit.path) ?? edit.path }));
}
