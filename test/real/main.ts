// Takes a one-line change to a commit in real repositories: npm run test:real -- CLONES_FOLDER [--list FILE] [--only NAME]...
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import * as z from 'zod';
import { clis } from '../../src/core/candidate';
import { entrySchema, tryRepository } from './try-repository';

const TARGET = 0.9;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { list: { type: 'string' }, only: { type: 'string', multiple: true } },
});
if (positionals.length !== 1) {
  console.error('Usage: npm run test:real -- CLONES_FOLDER [--list FILE] [--only OWNER/NAME]...');
  console.error('The folder holds a clone of each listed repository, named OWNER+NAME.');
  process.exit(2);
}
const given = (path: string) => resolve(process.env.INIT_CWD ?? '.', path);
const listFile = values.list ? given(values.list) : 'test/real/repositories.json';
const list = z.array(entrySchema).parse(JSON.parse(readFileSync(listFile, 'utf8')));

const results = [];
for (const [index, entry] of list.entries()) {
  if (values.only && !values.only.includes(entry.name)) continue;
  const cli = clis[index % clis.length];
  const began = Date.now();
  const { outcome, detail } = await tryRepository(given(positionals[0]), entry, cli).catch((error) => ({
    outcome: 'failed',
    detail: String(error),
  }));
  results.push(outcome);
  console.log(`${outcome.padEnd(10)} ${entry.name} (${cli}, ${Math.round((Date.now() - began) / 1000)} s): ${detail}`);
}
const count = (outcome: string) => results.filter((each) => each === outcome).length;
console.log(
  `${count('unasked')} of ${results.length} reached a commit unasked, ${count('one answer')} needed one answer, ${count('failed')} failed.`,
);
process.exit(results.length > 0 && count('unasked') >= TARGET * results.length && count('failed') === 0 ? 0 : 1);
