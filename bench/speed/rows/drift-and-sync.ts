import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventsOf } from '../../../test/support/tasks';
import { now, type Row, repeat, timed } from '../figures';
import { sourceFiles, sourcePath } from '../inputs/repository';
import { MB, writeTranscript } from '../inputs/transcripts';
import { withStage } from '../stage';
import { begin } from './repository';

/** One Claude Code seat in 2,000 files. */
export const driftAndSync: Row = (tell) =>
  withStage(sourceFiles(2000), async (stage) => {
    const { client, model } = stage;
    const { task, seat, worktree } = await begin(stage);
    for (const count of [0, 1, 1000]) {
      const samples = await repeat(3, async () => {
        for (let index = 0; index < count; index++) appendFileSync(join(worktree, sourcePath(index)), '// By hand.\n');
        let askedAt = 0;
        const text = stage.messageFor([
          () => {
            askedAt = now();
            return { tool: 'ask', input: { question: 'Go on?' } };
          },
        ]);
        const start = now();
        await client.call('send', { seat, text });
        await stage.whenTask(task, (_, { status }) => askedAt > 0 && status === 'waiting');
        if (count > 0 && !JSON.stringify(model.requests.at(-1).body).includes('+// By hand.'))
          throw new Error('The model was not shown the edits.');
        return askedAt - start;
      });
      const edits = `${count.toLocaleString('en')} of the person's edits`;
      tell({ what: `Edit sync: message → the model has it with ${edits}, the CLI's time included`, samples });
    }

    // A running seat would take all that is added to its transcript for calls that it is making now.
    process.kill(Number(stage.tmux('display-message', '-p', '-t', `=${seat}:`, '#{pane_pid}')));
    await stage.whenTask(task, (_, { status }) => status === 'exited');
    await client.call('goal_set', { task, scope: ['src'] });
    const check = async (): Promise<void> => {
      const { message } = await client.call('drift', { session: seat });
      if (message) throw new Error(message);
    };
    const { transcript } = eventsOf(stage, 'seat.bound').at(-1);
    appendFileSync(transcript, workIn(worktree, join(stage.home.root, 'work.jsonl'), 200 * MB));
    const [first, ...later] = await repeat(8, () => timed(check));
    tell({ what: 'Drift: first check of a seat, 200 MB transcript, 1,000 files changed', samples: [first] });
    tell({ what: 'Drift: each later check of it', samples: later });
  });

/** A Claude Code transcript of work in this folder, dated after any goal. `scratch` is written over. */
export function workIn(folder: string, scratch: string, bytes: number): string {
  writeTranscript('claude', scratch, bytes);
  return readFileSync(scratch, 'utf8').replaceAll('/home/user/project', folder).replaceAll('"2026-', '"2099-');
}
