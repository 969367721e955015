import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { lstat, mkdir, open, realpath } from 'node:fs/promises';
import { dirname, relative, resolve } from 'node:path';
import type * as z from 'zod';
import type { ToolCall } from '../../../agents/agent';
import { isAgentFile } from '../../../core/agent-files';
import { describeError, PairWatchError } from '../../../core/errors';
import type { pairEditInput } from '../../../protocol/sync-operations';
import { realTarget } from '../../../system/files';
import { isWithin } from '../../../system/sandbox/mounts';
import type { SyncSession } from './session';

/** These configure programs that run outside the sandbox, as do the CLIs' own files, apart from their instructions. */
const GUARDED = /(^|\/)\.(git|vscode|idea|gitmodules|gitconfig|ripgreprc|(ba|z)sh\w+|z?profile)(\/|$)/i;

/** Writes a file for an agent, under the same rules as its own edit tool. The watcher is not confined, so it checks for itself. */
export async function pairEdit(
  { tracker, id }: SyncSession,
  { file_path, new_content }: z.infer<typeof pairEditInput>,
  refusalOf: (call: ToolCall) => Promise<string | undefined>,
  callId: string = randomUUID(),
): Promise<string> {
  const file = realTarget(resolve(tracker.folder, file_path));
  const path = relative(tracker.folder, file);
  if (!path || !isWithin(file, tracker.folder))
    throw new PairWatchError('refused', `${file_path} is not a file inside ${tracker.folder}.`, 'Write only there.');
  if (GUARDED.test(path) || isAgentFile(path.replace(/\.md$/i, '')))
    throw new PairWatchError('refused', `${path} configures git, an agent or an editor.`, 'Use your own edit tool.');
  const call: ToolCall = { id: callId, kind: 'edit', label: `pair_edit ${path}`, paths: [file] };
  try {
    const refusal = await refusalOf(call);
    if (refusal) throw new PairWatchError('refused', refusal);
    await writeUnlinked(file, new_content).catch((error) => {
      throw new PairWatchError('failed', `${path} was not written: ${describeError(error)}`);
    });
  } finally {
    await tracker.authors.end(id, call);
  }
  return `Wrote ${path}.`;
}

async function writeUnlinked(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  const handle = await open(file, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    // A folder on the way could have been swapped for a link since the check.
    const [opened, real, named] = [await handle.stat(), await realpath(file), await lstat(file)];
    if (!opened.isFile() || opened.nlink > 1 || real !== file || named.ino !== opened.ino)
      throw new Error('it is a link, or no ordinary file.');
    await handle.truncate();
    await handle.writeFile(text);
  } finally {
    await handle.close();
  }
}
