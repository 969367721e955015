import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readTranscript } from '../../src/agents/transcript';
import type { Audit } from '../../src/core/audit';
import { git, gitList, tryGit } from '../../src/system/git';
import { auditRange, gitIn } from './commits';
import { isBlocked, isWarned, printFindings, printShare } from './figures';

const CHECKPOINTS = 'entire/checkpoints/v1';

/**
 * Audits the last message of real sessions against the commits that they led to. The clone must be of a repository that
 * records its sessions with Entire, whose trailer ties a commit to a transcript. A session counts if it ends with a
 * message, and its last turn edited a file that the commits change.
 */
export async function runSummaries(clone: string, verbose: boolean): Promise<void> {
  const context = gitIn(clone);
  const format = '--format=%H %(trailers:key=Entire-Checkpoint,valueonly,separator=%x20)';
  const log = await gitList(context, ['log', '-z', '--reverse', '--no-merges', '--min-parents=1', format, 'HEAD']);
  const sessions = new Map<string, { transcript: string; commits: string[] }>();
  for (const [commit = '', checkpoint, another] of log.map((entry) => entry.trim().split(' '))) {
    if (!checkpoint || another) continue;
    const transcript = `${CHECKPOINTS}:${checkpoint.slice(0, 2)}/${checkpoint.slice(2)}/0/full.jsonl`;
    const summary = lastMessage((await tryGit(context, ['cat-file', 'blob', transcript])).stdout.toString());
    if (summary && !sessions.get(summary)?.commits.push(commit))
      sessions.set(summary, { transcript, commits: [commit] });
  }
  const folder = mkdtempSync(join(tmpdir(), 'summaries-'));
  const audits: Audit[] = [];
  for (const [summary, { transcript, commits }] of sessions) {
    const file = join(folder, `${commits[0]}.jsonl`);
    writeFileSync(file, await git(context, ['cat-file', 'blob', transcript]));
    const facts = await readTranscript(file);
    rmSync(file);
    const result = await auditRange(context, `${commits[0]}^`, commits.at(-1) ?? '', summary, facts);
    const edits = facts.edits.filter(({ line }) => line > (facts.humanWords.at(-1)?.line ?? 0));
    if (!result?.files.some(({ path }) => edits.some((edit) => edit.path.endsWith(path)))) continue;
    audits.push(result);
    if (isBlocked(result) || (verbose && isWarned(result)))
      printFindings(`${commits[0]?.slice(0, 10)} ${transcript}`, result);
  }
  rmSync(folder, { recursive: true });
  printShare('Blocked', audits, isBlocked);
  printShare('Warned', audits, isWarned);
}

/** Undefined if the session stops in the middle of a turn. */
function lastMessage(transcript: string): string | undefined {
  for (const line of transcript.trim().split('\n').slice(-40).reverse()) {
    const record = line.startsWith('{') && line.endsWith('}') ? JSON.parse(line) : {};
    const item = record.type === 'response_item' ? record.payload : record.message;
    if (!item || item.type === 'reasoning') continue;
    const last =
      item.role === 'assistant' &&
      item.stop_reason !== 'tool_use' &&
      item.phase !== 'commentary' &&
      item.content?.at?.(-1);
    return last?.text?.trim();
  }
  return undefined;
}
