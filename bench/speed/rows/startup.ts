import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect, locate } from '../../../src/protocol/client';
import { watcherFiles } from '../../../src/protocol/wire';
import { programs } from '../../../test/support/rig';
import { now, type Row, repeat, timed } from '../figures';
import { journalOf } from '../inputs/journal';
import { sourceFiles } from '../inputs/repository';
import { costOf, memoryMb } from '../processes';
import { openRig } from '../stage';

export const NODE_START = [process.execPath, '-e', '0'];

export const startup: Row = async (tell) => {
  const rig = await openRig(sourceFiles(10));
  const options = { cwd: rig.root, env: rig.env, programs };
  const { journal } = watcherFiles(rig.places);
  try {
    const address = await locate(options);
    mkdirSync(rig.places.state, { recursive: true });
    const node = await repeat(9, () => costOf(NODE_START, rig.root, rig.env));
    tell({ what: "Node's own start", samples: node.map(({ wall }) => wall) });
    for (const events of [0, 100_000]) {
      writeFileSync(journal, journalOf(events));
      const run = async () => {
        const start = now();
        const client = await connect(options, address);
        const started = now() - start;
        const memory = memoryMb([client.pid]);
        const log = events && (await timed(() => client.call('log', { task: 'task-7' })));
        process.kill(client.pid);
        await client.closed;
        return { started, memory, log };
      };
      const replays = await repeat(3, () => {
        rmSync(`${journal}.checkpoint`, { force: true });
        return run();
      });
      const runs = await repeat(7, run);
      const size = `${events.toLocaleString('en')} events`;
      tell({ what: `Watcher start, ${size}`, samples: runs.map(({ started }) => started), target: events && 300 });
      if (!events) continue;
      tell({ what: `Watcher start with no checkpoint, ${size}`, samples: replays.map(({ started }) => started) });
      tell({ what: `Watcher memory, ${size}`, samples: runs.map(({ memory }) => memory), unit: 'MB' });
      tell({ what: `One task's log, ${size}`, samples: runs.map(({ log }) => log) });
    }
  } finally {
    writeFileSync(journal, '');
    await rig.close();
  }
};
