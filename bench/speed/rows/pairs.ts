import { setTimeout as sleep } from 'node:timers/promises';
import { report, write } from '../../../test/support/rig';
import type { Row } from '../figures';
import { sourceFiles, sourcePath } from '../inputs/repository';
import { CHECK, type Stage, withStage } from '../stage';

const ITERATIONS = 4;
const ROUNDS = 10;

/** The spans come from the journal, and leave out the CLIs' own time. */
export const pairs: Row = (tell) =>
  withStage(sourceFiles(2000), async (stage) => {
    let turn = 0;
    const goal = stage.messageFor([
      () => write(sourcePath(++turn), `export const turn = ${turn};\n`),
      () => report([sourcePath(turn)], { summary: goal }),
    ]);
    const input = { goal, maxIterations: ITERATIONS, validationCommand: CHECK };
    const loop = await stage.client.call('loop', input);
    await stage.finished(loop.task);
    tell({
      what: 'Loop: end of turn → next turn handed over, with audit and a trivial check, 2,000 files',
      samples: handOvers(stage, loop.task),
    });

    const { task } = await stage.client.call('duet', {});
    const topic = stage.messageFor([() => sleep(200).then(() => ({ say: topic }))]);
    await stage.client.call('duet_do', { task, action: { type: 'converse', rounds: ROUNDS, topic } });
    await stage.whenTask(task, ({ step }) => step?.includes(`round ${ROUNDS}`));
    await stage.whenTask(task, ({ step }) => !step);
    tell({ what: 'Duet: end of turn → reply handed to the other', samples: handOvers(stage, task), target: 25 });
  });

/** From each end of a turn until a message is next handed to the other seat. */
function handOvers(stage: Stage, task: string): number[] {
  const events = stage
    .journal()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .flatMap(({ at, events = [] }) => events.map((event) => ({ ...event, at })))
    .filter((event) => event.task === task);
  return events.flatMap(({ type, seat, at }, index) => {
    const next = events.slice(index).find((event) => event.type === 'message.handed' && event.seat !== seat);
    return type === 'seat.turn-ended' && next ? next.at - at : [];
  });
}
