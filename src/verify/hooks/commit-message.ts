import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { Bench } from '../checkout/bench';
import type { Site, VerifyRequest } from '../request';
import { hookCommand } from './find';
import { readHandedBack } from './hand-back';

const NAME = 'commit-msg hook';

export interface CommitMessageRequest extends Pick<VerifyRequest, 'base' | 'tree' | 'run' | 'outputDir' | 'signal'> {
  message: string;
}

export type CommitMessageResult = { ok: true; message: string } | { ok: false; output: string };

/** Runs the commit-msg hook, confined, in a checkout of the tree. The hook may rewrite the message. */
export async function runCommitMessageHook(site: Site, request: CommitMessageRequest): Promise<CommitMessageResult> {
  const { base, tree, message, run, outputDir, signal } = request;
  const bench = new Bench({ site, run, base, signal });
  try {
    const hook = await hookCommand(bench, 'commit-msg');
    if (!hook) return { ok: true, message };
    const { folder, tempDir } = (await bench.checkout()).slot;
    const [given, edited] = [join(folder, 'message'), join(tempDir, 'COMMIT_EDITMSG')];
    await mkdir(folder, { recursive: true });
    await writeFile(given, message.endsWith('\n') ? message : `${message}\n`);
    const script = `cat ${quote([given])} >${quote([edited])} && ${hook} ${quote([edited])}`;
    const logFile = join(outputDir, 'commit-msg.log');
    const { outcome, obstacle, outputTail } = await bench.execute(tree, { command: NAME, script, logFile }, NAME);
    if (outcome !== 'pass') return { ok: false, output: [obstacle?.message, outputTail].filter(Boolean).join('\n') };
    const rewritten = (await readHandedBack(edited))?.toString().trimEnd();
    if (!rewritten) return { ok: false, output: `The ${NAME} left no message.` };
    return { ok: true, message: rewritten === message.trimEnd() ? message : `${rewritten}\n` };
  } finally {
    await bench.release();
  }
}
