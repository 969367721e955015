import { type HookAction, type HookOutcome, runHook } from '../agents/seat-hook';
import type { Cli } from '../core/candidate';
import { behaveAsPlainNode } from '../system/plain-node';

behaveAsPlainNode();
const [action, subject, root = ''] = process.argv.slice(2);
if (!action || !subject) {
  console.error(
    'Pair Watch runs this program from the hooks of seats and chats. The command for people is pair-watch.',
  );
  process.exit(1);
}
const { stdout = '', wake }: HookOutcome =
  action === 'chat'
    ? { stdout: await (await import('./chat-hook')).relayChatHook(subject as Cli, root) }
    : await runHook(action as HookAction, subject);
if (wake) process.stderr.write(wake, () => process.exit(2));
else process.stdout.write(stdout, () => process.exit(0));
