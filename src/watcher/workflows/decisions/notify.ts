import { execa } from 'execa';
import { oneLine } from '../../../core/text';
import { logError } from '../../../system/log';
import type { Watcher } from '../../kernel/workflow';

/** Decisions that open together make one call, and one that is answered at once makes none. */
const GATHER_MS = 1000;
const TIMEOUT_MS = 30_000;

/** Runs the user's `notifyCommand` for new decisions. Agent text reaches it only through variables. */
export function notifyOfDecisions(watcher: Watcher): void {
  let fresh: string[] = [];
  const notify = async (): Promise<void> => {
    const open = fresh.flatMap((id) => watcher.state.decisions.get(id) ?? []).filter(({ closed }) => !closed);
    fresh = [];
    const command = watcher.lastConfiguration.user.notifyCommand;
    const [first] = open;
    if (!command || !first) return;
    const env = {
      ...watcher.latestEnv,
      PAIR_WATCH_MESSAGE: open.map(({ task, question }) => `${task}: ${oneLine(question.question, 200)}`).join('\n'),
      PAIR_WATCH_TASK: first.task,
      PAIR_WATCH_DECISION: first.id,
      PAIR_WATCH_REPOSITORY: watcher.repository.root,
    };
    const result = await execa('/bin/sh', ['-c', command], {
      cwd: env.PAIR_WATCH_REPOSITORY,
      env,
      extendEnv: false,
      stdio: 'ignore',
      timeout: TIMEOUT_MS,
      reject: false,
    });
    if (result.failed) logError(`notifyCommand failed with exit code ${result.exitCode}.`);
  };
  watcher.store.onChange((events) => {
    for (const event of events) {
      if (event.type === 'decision.opened' && fresh.push(event.id) === 1) setTimeout(notify, GATHER_MS);
    }
  });
}
