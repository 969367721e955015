import { statSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Cli, clis, cliTitles } from '../../../src/core/candidate';
import type { Started } from '../../../src/protocol/operations';
import { report } from '../../../test/support/rig';
import { now, type Row, repeat, timed } from '../figures';
import { sourceFiles } from '../inputs/repository';
import { atRest, costOf, memoryMb } from '../processes';
import { hooksOfOneCall } from '../seat-line';
import { cliCommand, type Stage, turnEnds, withStage } from '../stage';
import { peerFigures } from './ccmanager';
import { NODE_START } from './startup';

/** Each adapter notes a message in this file of the seat's, and writes it to the CLI's socket in the same tick. */
const SENT_NOTES: Record<Cli, [folder: string, name: string]> = {
  claude: ['claude', 'sent.jsonl'],
  codex: ['.', 'codex-seat.json'],
};

type Seat = Started & { cli: Cli };

/** Ten seats, half of each CLI. */
export const seats: Row = (tell) =>
  withStage(sourceFiles(500), async (stage) => {
    const launches = await repeat(10, (index) => launch(stage, clis[index % 2]));
    for (const cli of clis) {
      const title = cliTitles[cli];
      const own = launches.filter((seat) => seat.cli === cli);
      tell({ what: `Start → brief handed over, ${title}`, samples: own.map(({ ours }) => ours), target: 300 });
      tell({ what: `Start → brief confirmed, with the start of ${title}`, samples: own.map(({ whole }) => whole) });
      const turns = await repeat(20, (index) => playTurn(stage, own[index % own.length]));
      tell({
        what: `Message journalled and handed to ${title}`,
        samples: turns.map(({ handed }) => handed),
        target: 25,
      });
      tell({ what: `Message confirmed in the record of ${title}`, samples: turns.map(({ confirmed }) => confirmed) });
      tell({
        what: `End of turn → status, ${title}`,
        samples: await sinceTurnEnd(stage, cli, turns),
        target: 25,
        targetP95: 60,
        peer: peerFigures.status(cli),
      });
      const questions = await repeat(5, (index) => ask(stage, own[index]));
      tell({ what: `Model asks → client has the question, ${title}`, samples: questions, target: 100 });
      const calls = await repeat(20, async (index) => {
        await sleep(250);
        return timed(await hooksOfOneCall(stage, cli, own[0], `call${index}`));
      });
      tell({ what: `Our delay on a tool call, ${title}`, samples: calls, target: 10 });
    }
    const { cpu, memory } = await atRest(stage.ourProcesses());
    tell({ what: 'Idle CPU, 10 seats', samples: cpu, unit: '%', target: 0.5, peer: peerFigures.cpu });
    tell({ what: 'Memory, 10 seats', samples: memory, unit: 'MB', target: 75, peer: peerFigures.memory });
    tell({ what: 'The watcher alone', samples: [memoryMb([stage.client.pid])], unit: 'MB', peer: peerFigures.memory });
    const wall = async (command: string[]): Promise<number> => (await costOf(command, stage.root, stage.env)).wall;
    const pairs = await repeat(21, async () => [await wall(NODE_START), await wall([...cliCommand, 'status'])]);
    tell({ what: '`status`, 10 seats', samples: pairs.map(([, status]) => status), peer: peerFigures.menu });
    tell({ what: "`status`, less Node's start", samples: pairs.map(([node, status]) => status - node), target: 50 });
  });

export const fiftySeats: Row = (tell) =>
  withStage(sourceFiles(500), async (stage) => {
    const launches = (await repeat(25, () => Promise.all(clis.map((cli) => launch(stage, cli))))).flat();
    for (const cli of clis) {
      const own = launches.filter((seat) => seat.cli === cli);
      const turns = await repeat(8, (index) => playTurn(stage, own[index]));
      tell({ what: `Message handed to ${cliTitles[cli]}, 50 seats`, samples: turns.map(({ handed }) => handed) });
      tell({
        what: `End of turn → status, ${cliTitles[cli]}, 50 seats`,
        samples: await sinceTurnEnd(stage, cli, turns),
      });
    }
    const { cpu, memory } = await atRest(stage.ourProcesses(), 2);
    tell({ what: 'Idle CPU, 50 seats', samples: cpu, unit: '%' });
    tell({ what: 'Memory, 50 seats', samples: memory, unit: 'MB' });
  });

/**
 * `ours` leaves out the CLI's own start: from the launch of its terminal until it is ready and, for Codex, from the
 * launch of the seat's server until its thread is open.
 */
async function launch(stage: Stage, cli: Cli): Promise<Seat & { ours: number; whole: number }> {
  const start = now();
  const started = await stage.startTask(cli);
  await stage.finished(started.task);
  const at = (type: string): number => stage.recordedAt(type, ({ seat }) => seat === started.seat);
  const launched = at('seat.launched');
  const serverLog = join(stage.places.state, 'seats', started.seat, 'codex-server.log');
  const server = cli === 'codex' ? at('seat.bound') - statSync(serverLog).birthtimeMs : 0;
  const ours = launched - start - server + at('message.handed') - Math.max(launched, at('seat.ready'));
  return { ...started, cli, ours, whole: at('message.delivered') - start };
}

interface PlayedTurn {
  handed: number;
  confirmed: number;
  repliedAt: number;
  idleAt: number;
}

async function playTurn(stage: Stage, { task, seat, cli }: Seat): Promise<PlayedTurn> {
  let repliedAt = 0;
  const text = stage.messageFor([
    report([]),
    async () => {
      await stage.whenTask(task, (_, { status }) => status === 'working');
      await sleep(150);
      repliedAt = now();
      return { say: 'Done.' };
    },
  ]);
  const [folder, notes] = SENT_NOTES[cli];
  let handedAt: number;
  const watching = watch(join(stage.places.state, 'seats', seat, folder), (_, name) => {
    if (name === notes) handedAt ??= now();
  });
  const sentAt = now();
  const { message } = await stage.client.call('send', { seat, text }).finally(() => watching.close());
  const idleAt = await stage.whenTask(task, (_, { status }) => repliedAt > 0 && status === 'idle');
  await stage.finished(task);
  await sleep(150);
  const confirmed = stage.recordedAt('message.delivered', ({ id }) => id === message) - sentAt;
  return { repliedAt, idleAt, handed: handedAt - sentAt, confirmed };
}

/** From the time on the CLI's own record of each turn's end. */
async function sinceTurnEnd(stage: Stage, cli: Cli, turns: PlayedTurn[]): Promise<number[]> {
  await sleep(500);
  const ends = turnEnds(stage.home.home, cli);
  return turns.map(({ repliedAt, idleAt }) => idleAt - ends.find((end) => end >= repliedAt));
}

/** From the model's reply, so the CLI's own handling of the call is included. */
async function ask(stage: Stage, { task, seat }: Seat): Promise<number> {
  let askedAt = 0;
  const text = stage.messageFor([
    async () => {
      await sleep(300);
      askedAt = now();
      return { tool: 'ask', input: { question: 'Which way?', options: ['Left', 'Right'] } };
    },
  ]);
  const shown = stage.when(({ decisions }) => decisions.some((decision) => decision.task === task));
  await stage.client.call('send', { seat, text });
  const delay = (await shown) - askedAt;
  await stage.whenTask(task, (_, { status }) => status === 'waiting');
  const { decisions } = await stage.client.call('status', {});
  const { id } = decisions.find((decision) => decision.task === task);
  await stage.client.call('answer', { decision: id, text: stage.messageFor([report([])]) });
  await stage.finished(task);
  return delay;
}
