import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { oneLine } from '../../core/text';
import type { CheckResult } from '../../core/verification';
import { CheckoutRunner } from '../checkout/checkout-runner';
import type { RepoContext } from '../repo-context';
import type { VerifyRequest } from '../request';
import { hookCommand } from './find';
import { readHandedBack } from './hand-back';

export const COMMIT_MESSAGE_HOOK = 'commit-msg hook';

export interface CommitMessageRequest extends Pick<VerifyRequest, 'base' | 'tree' | 'run' | 'outputDir' | 'signal'> {
  message: string;
}

export type CommitMessageResult = { ok: true; message: string } | { ok: false; output: string };

/** Runs the commit-msg hook, confined, in a checkout of the tree. The hook may rewrite the message. */
export async function runCommitMessageHook(
  repo: RepoContext,
  request: CommitMessageRequest,
): Promise<CommitMessageResult> {
  const checkouts = new CheckoutRunner({ ...request, repo });
  try {
    const { message, refusal } = await askCommitMessageHook(checkouts, request);
    if (!refusal) return { ok: true, message };
    return { ok: false, output: [refusal.obstacle?.message, refusal.outputTail].filter(Boolean).join('\n') };
  } finally {
    await checkouts.release();
  }
}

export async function askCommitMessageHook(
  checkouts: CheckoutRunner,
  { tree, message, outputDir }: CommitMessageRequest,
): Promise<{ message: string; refusal?: CheckResult }> {
  const hook = await hookCommand(checkouts, 'commit-msg');
  if (!hook) return { message };
  const { folder, tempDir } = (await checkouts.checkout()).slot;
  const [given, edited] = [join(folder, 'message'), join(tempDir, 'COMMIT_EDITMSG')];
  await mkdir(folder, { recursive: true });
  await writeFile(given, message.endsWith('\n') ? message : `${message}\n`);
  const script = `cat ${quote([given])} >${quote([edited])} && ${hook} ${quote([edited])}`;
  const command = { command: COMMIT_MESSAGE_HOOK, script, logFile: join(outputDir, 'commit-msg.log') };
  const { builds: _, ...result } = await checkouts.execute(tree, command, `Running the ${COMMIT_MESSAGE_HOOK}`);
  const refused = (more: Partial<CheckResult>): { message: string; refusal: CheckResult } => ({
    message,
    refusal: { ...result, ...more, name: COMMIT_MESSAGE_HOOK },
  });
  if (result.outcome === 'fail' && !result.outputTail) {
    const subject = oneLine(message.split('\n')[0] ?? '');
    return refused({
      outputTail: `It printed nothing, and exited with code ${result.exitCode} on "${subject}". The hook is ${hook}`,
    });
  }
  if (result.outcome !== 'pass') return refused({});
  const rewritten = (await readHandedBack(edited))?.toString().trimEnd();
  if (!rewritten) return refused({ outcome: 'fail', outputTail: 'It left no message.' });
  return { message: rewritten === message.trimEnd() ? message : `${rewritten}\n` };
}
