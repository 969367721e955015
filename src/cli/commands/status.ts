import { describeError, errorData, PairWatchError } from '../../core/errors';
import { locate } from '../../protocol/client';
import type { CommandResult, Invocation } from '../command';
import { describeOverview, describeRepositories } from '../overview-text';
import { follow, readOverview } from '../watcher-calls';

const CLEAR_SCREEN = '\x1b[H\x1b[J';

export async function run(
  invocation: Invocation,
  { watch, all }: { watch?: boolean; all?: boolean },
): Promise<CommandResult> {
  if (watch && invocation.json)
    throw new PairWatchError('input', '--watch cannot give one JSON value.', 'Use pair-watch wait TASK --json.');
  if (all) return everywhere(invocation, watch);
  if (watch) {
    const show = screen();
    await follow(invocation, (overview) => show(describeOverview(overview)));
  }
  const overview = await readOverview(invocation).catch((error) => {
    const { kind, message, hint = '' } = errorData(error);
    throw kind === 'input'
      ? new PairWatchError(kind, message, `${hint} pair-watch status --all works anywhere.`)
      : error;
  });
  return { value: overview, text: describeOverview(overview) };
}

/** In JSON, the top level stays that of the current repository, which is empty outside any. */
async function everywhere(invocation: Invocation, watch?: boolean): Promise<CommandResult> {
  const { readAllRepositories } = await import('../all-repositories');
  const here = (await locate(invocation).catch(() => undefined))?.repository.root;
  const own = here ? await readOverview(invocation) : { watcher: null, tasks: [], seats: [], decisions: [] };
  const repositories = await readAllRepositories(invocation);
  const text = (): string => describeRepositories(repositories, here);
  if (watch) {
    const show = screen();
    show(text());
    const followed = repositories.filter(({ error }) => !error);
    await Promise.all(
      followed.map((each) =>
        follow({ ...invocation, cwd: each.root }, (overview) => {
          Object.assign(each, overview);
          show(text());
        }).catch((error) => {
          each.error = describeError(error);
          show(text());
        }),
      ),
    );
  }
  return { value: { ...own, repositories }, text: text() };
}

function screen(): (text: string) => undefined {
  let shown = '';
  return (text) => {
    if (text !== shown) process.stdout.write(process.stdout.isTTY ? `${CLEAR_SCREEN}${text}\n` : `${text}\n\n`);
    shown = text;
  };
}
