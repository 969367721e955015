import colors from 'picocolors';
import { parseCandidate } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import { oneLine } from '../../core/text';
import type { Overview, TaskView } from '../../core/views';
import { stageDemo } from '../../demo/stage';
import { type Client, connect } from '../../protocol/client';
import { git } from '../../system/git';
import { renderAudit, wantsColour } from '../audit/render';
import type { CommandResult, Invocation } from '../command';
import { indent } from '../overview-text';
import { timelineFeed } from '../timeline-feed';

const TIMEOUT_MS = 180_000;

export async function run(invocation: Invocation, options: { cli?: string }): Promise<CommandResult> {
  const say = (text: string): void => void (invocation.json ? process.stderr : process.stdout).write(`${text}\n`);
  const demo = await stageDemo({
    env: invocation.env,
    programs: invocation.programs,
    cli: options.cli === undefined ? undefined : parseCandidate(options.cli).cli,
  });
  const interrupted = (): void => void demo.close().finally(() => process.exit(130));
  process.once('SIGINT', interrupted).once('SIGTERM', interrupted);
  try {
    say(`${colors.bold('Pair Watch demo.')} ${demo.notice}\n`);
    const client = await connect({ cwd: demo.repository, env: demo.env, programs: invocation.programs, name: 'demo' });
    const task = await client
      .call('start', demo.start)
      .then((started) => narrate(client, started.task, say, wantsColour(invocation.env)))
      .finally(client.close);
    const commit = await git({ cwd: demo.repository, env: demo.env }, [
      'show',
      '--stat',
      '--format=commit %H%n%n%B',
      task.branch,
    ]);
    const text = `\n${indent(commit)}\n\nThe false report was caught and only the repair was committed. Try it on your own work: pair-watch start "your goal"`;
    return {
      value: { scripted: true, task: task.id, phase: task.phase, commit: task.commit, rounds: task.rounds },
      text,
    };
  } finally {
    await demo.close();
  }
}

/** Prints the task's timeline as it grows, and answers the seat's question as a person would. */
async function narrate(client: Client, id: string, say: (text: string) => void, colour: boolean): Promise<TaskView> {
  let round = 0;
  const feed = timelineFeed(id, async ({ type, text }) => {
    say(`${colors.cyan('•')} ${text}`);
    if (type !== 'round.judged') return;
    const audit = await client.call('audit', { task: id, round: ++round });
    say(`\n${indent(renderAudit(audit, colour).trimEnd(), '    ')}\n`);
  });
  return new Promise((resolve, reject) => {
    const step = async ({ tasks: [task], decisions: [decision] }: Overview): Promise<void> => {
      await feed(client.call);
      if (task?.phase === 'committed') resolve(task);
      else if (decision?.kind === 'ask')
        await client.call('answer', { decision: decision.id, text: decision.options[0] ?? '' });
      else if (decision)
        throw new PairWatchError(
          'failed',
          `The demo stopped: ${oneLine(`${decision.question} ${decision.detail ?? ''}`, 600)}`,
          'Run pair-watch doctor.',
        );
    };
    setTimeout(
      () => reject(new PairWatchError('timeout', 'The demo did not finish in time.', 'Run pair-watch doctor.')),
      TIMEOUT_MS,
    ).unref();
    client.watch((overview) => void step(overview).catch(reject)).catch(reject);
  });
}
