import { execa } from 'execa';
import { agents } from '../../agents';
import { pluginFolder, writePlugin } from '../../agents/plugin/folder';
import { presentClis } from '../../agents/present';
import { requireCli } from '../../agents/program';
import type { Cli } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import { locate } from '../../protocol/client';
import { withoutMarkers } from '../../system/environment';
import type { CommandResult, Invocation } from '../command';

/** Opens a lead chat that is wired by its flags alone, so that no setting of the person's changes. */
export async function run(
  invocation: Invocation,
  given = '',
  options: { cli?: Cli; encoded?: boolean },
): Promise<CommandResult> {
  const { checkout: cwd, places } = await locate(invocation);
  const env = withoutMarkers(invocation.env);
  const [cli] = presentClis(env, options.cli);
  if (!process.stdin.isTTY)
    throw new PairWatchError('input', 'A lead chat needs a terminal.', 'In a script, use pair-watch start.');
  const goal = options.encoded ? decodeURIComponent(given) : given;
  await writePlugin(invocation.programs, places);
  const args = await agents[cli].chats.leadArguments({ plugin: pluginFolder(places), goal, cwd, env });
  // Ctrl-C is the chat's to handle.
  process.on('SIGINT', () => {});
  const program = requireCli(cli, env);
  const { exitCode = 1 } = await execa(program.path, args, {
    cwd,
    env: program.env,
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
  });
  return { value: { cli, exitCode }, text: '', exitCode: exitCode === 0 ? 0 : 1 };
}
