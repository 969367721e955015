// Times the built product beside its peers: npm run bench -- [--clones FOLDER] [ROW]...
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { type Figure, now, type Row, TABLE_HEAD, tableRow } from './figures';
import { ccmanager } from './rows/ccmanager';
import { chatHooks } from './rows/chat-hooks';
import { driftAndSync } from './rows/drift-and-sync';
import { editor, reviewPage } from './rows/editor';
import { features } from './rows/features';
import { pairs } from './rows/pairs';
import { projectRows } from './rows/projects';
import { largeDiff, largeRepository, smallRepository } from './rows/repository';
import { fiftySeats, seats } from './rows/seats';
import { startup } from './rows/startup';
import { hugeTranscripts, transcripts } from './rows/transcripts';

const { values, positionals: asked } = parseArgs({ allowPositionals: true, options: { clones: { type: 'string' } } });
const groups: Record<string, Record<string, Row>> = {
  waits: { ...projectRows(values.clones && resolve(process.env.INIT_CWD ?? '.', values.clones)), ccmanager, seats },
  targets: {
    'small-repository': smallRepository,
    'large-repository': largeRepository,
    transcripts,
    startup,
    editor,
    'review-page': reviewPage,
  },
  others: {
    features,
    pairs,
    'chat-hooks': chatHooks,
    'drift-and-sync': driftAndSync,
    'large-diff': largeDiff,
    'huge-transcripts': hugeTranscripts,
    'fifty-seats': fiftySeats,
  },
};

const names = Object.entries(groups).flatMap(([group, rows]) => [group, ...Object.keys(rows)]);
if (process.platform !== 'linux' || asked.some((name) => !names.includes(name))) {
  console.error(`The benchmark needs Linux and GNU time. It takes any of: ${names.join(', ')}.`);
  process.exit(2);
}

const machine = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(`${machine}, Node ${process.version}, load ${loadavg()[0].toFixed(1)} at the start.`);
const figures: Figure[] = [];
for (const [group, rows] of Object.entries(groups)) {
  const chosen = Object.entries(rows).filter(
    ([name]) => !asked.length || asked.includes(group) || asked.includes(name),
  );
  if (chosen.length > 0) console.log(`\n${TABLE_HEAD}`);
  for (const [name, row] of chosen) {
    const start = now();
    await row((figure) => {
      figures.push(figure);
      console.log(tableRow(figure, figures));
    }).catch((error) => {
      console.error(`${name} failed:`, error.shortMessage ? error.message : error);
      process.exitCode = 1;
    });
    console.error(`${name} took ${Math.round((now() - start) / 1000)} s.`);
  }
}
process.exit();
