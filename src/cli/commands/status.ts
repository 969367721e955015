import { PairWatchError } from '../../core/errors';
import type { CommandResult, Invocation } from '../command';
import { describeOverview } from '../overview-text';
import { follow, readOverview } from '../watcher-calls';

const CLEAR_SCREEN = '\x1b[H\x1b[J';

export async function run(
  invocation: Invocation,
  { watch, all }: { watch?: boolean; all?: boolean },
): Promise<CommandResult> {
  if (watch && invocation.json)
    throw new PairWatchError('input', '--watch cannot give one JSON value.', 'Use pair-watch wait TASK --json.');
  if (watch) {
    let shown = '';
    await follow(invocation, (overview) => {
      const text = describeOverview(overview, all);
      if (text !== shown) process.stdout.write(process.stdout.isTTY ? `${CLEAR_SCREEN}${text}\n` : `${text}\n\n`);
      shown = text;
    });
  }
  const overview = await readOverview(invocation);
  return { value: overview, text: describeOverview(overview, all) };
}
