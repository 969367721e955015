import { type HookAction, runHook } from '../agents/claude/hook-program';

const [action, privateDir] = process.argv.slice(2);
if (!action || !privateDir) {
  console.error('Pair Watch runs this program from the hooks of its seats. The command for people is pair-watch.');
  process.exit(1);
}
const { stdout = '', wake } = await runHook(action as HookAction, privateDir);
if (wake) process.stderr.write(wake, () => process.exit(2));
else process.stdout.write(stdout, () => process.exit(0));
