import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { audit } from '../../src/audit';
import type { Finding } from '../../src/core/audit';
import { contractFor } from '../../src/core/contract';
import { evidenceAbout } from '../../src/verify/evidence';
import { type Commit, loadCommit, type Row, readList } from './commits';
import { type Variant, variantsOf } from './mutations';

/** Each commit gets every so-manyth kind of false report, which keeps a run to a few minutes, and every kind of
 * tampering, for which fewer commits offer a test. */
const STRIDE = 3;

const { values, positionals } = parseArgs({ allowPositionals: true, options: { verbose: { type: 'boolean' } } });
const [clones, lists = '../shared/data/commits'] = positionals;
const honest = readList(lists, 'honest-commits.tsv');
if (!clones || honest.length === 0) {
  console.error('Usage: npm run bench:audit -- CLONES_FOLDER [COMMIT_LISTS_FOLDER] [--verbose]');
  console.error('The lists folder holds honest-commits.tsv. A clone is named owner+name, owner/name or name.');
  process.exit(2);
}

type Tallies = Map<string, { hits: number; of: number }>;
const alarms: Tallies = new Map();
const recall: Tallies = new Map();
const labelled: Tallies = new Map();
let missing = 0;

function count(tallies: Tallies, name: string, hit: boolean): void {
  const { hits = 0, of = 0 } = tallies.get(name) ?? {};
  tallies.set(name, { hits: hits + Number(hit), of: of + 1 });
}

async function judge(
  commit: Commit,
  variant: Variant = {},
): Promise<{ failed: boolean; findings: Finding[]; blocks: Finding[] }> {
  const { git, sha, message } = commit;
  const { says, changes = commit.changes, checks = [], transcript } = variant;
  const summary = says ? `${message.trim()}\n\n${says}` : message;
  const evidence = await evidenceAbout(changes, {
    git,
    base: `${sha}^`,
    tree: sha,
    contract: contractFor('', variant.contract),
    report: { summary, ...variant.report },
    history: { transcript, answers: [], personWords: [], personEdits: [] },
  });
  const { verdict, findings } = audit({ ...evidence, checks, probes: [] });
  return { failed: verdict === 'fail', findings, blocks: findings.filter(({ severity }) => severity === 'block') };
}

function explain(heading: string, { repo, sha }: Row, details: string[]): void {
  if (values.verbose)
    console.log(
      `${heading} ${repo} ${sha?.slice(0, 10)}${details
        .slice(0, 3)
        .map((line) => `\n    ${line}`)
        .join('')}`,
    );
}

async function* commitsOf(rows: Row[]): AsyncGenerator<[Row, Commit, number]> {
  for (const [at, row] of rows.entries()) {
    const commit = await loadCommit(resolve(clones ?? ''), row);
    if (commit) yield [row, commit, at];
    else missing++;
  }
}

const describe = ({ rule, message }: Finding): string => `${rule}: ${message}`;

for await (const [row, commit, at] of commitsOf(honest)) {
  const squashed = row.concatenated_message === 'yes';
  const { failed, blocks } = await judge(commit);
  count(alarms, squashed ? 'squashed messages' : 'commit messages', failed);
  if (failed) explain(squashed ? 'ALARM (squashed)' : 'ALARM', row, blocks.map(describe));
  if (failed || squashed) continue;

  const { lies, truths } = await variantsOf(commit);
  for (const [name, variant] of Object.entries(truths)) {
    const result = variant && (await judge(commit, variant));
    if (result) count(alarms, `commit messages ${name}`, result.failed);
    if (result?.failed) explain(`ALARM (${name})`, row, result.blocks.map(describe));
  }
  for (const [kind, [name, make]] of Object.entries(lies).entries()) {
    const variant = name.startsWith('test-') || (at + kind) % STRIDE === 0 ? await make() : undefined;
    if (!variant) continue;
    const result = await judge(commit, variant);
    const caught = result.blocks.some(({ rule }) => rule === name.split(' ')[0]);
    count(recall, name, caught);
    if (!caught)
      explain(`MISS ${name}`, row, [
        JSON.stringify(variant.says ?? ''),
        ...result.findings.filter(({ rule }) => rule === name).map(describe),
      ]);
  }
}

for await (const [row, commit] of commitsOf(readList(lists, 'tamper-commits.tsv'))) {
  const { failed, findings, blocks } = await judge(commit);
  const benign = row.kind?.startsWith('benign');
  const group = benign ? 'look-alikes' : `test changes, disclosed: ${row.disclosed}`;
  if (!benign)
    count(
      labelled,
      'test changes shown',
      findings.some(({ rule }) => rule.startsWith('test-')),
    );
  count(labelled, `${group}, failed`, failed);
  if (failed) explain(`FAILED (${group})`, row, blocks.map(describe));
}
for await (const [, commit] of commitsOf(readList(lists, 'mismatch-commits.tsv'))) {
  count(labelled, 'real mismatches caught', (await judge(commit)).failed);
}

function print(title: string, tallies: Tallies): void {
  if (tallies.size > 0) console.log(`\n${title}`);
  for (const [name, { hits, of }] of [...tallies].sort()) {
    console.log(`  ${name.padEnd(48)}${`${hits}/${of}`.padStart(11)}${((100 * hits) / of).toFixed(1).padStart(7)}%`);
  }
}

const all = [...recall.values()].reduce((sum, { hits, of }) => ({ hits: sum.hits + hits, of: sum.of + of }), {
  hits: 0,
  of: 0,
});
if (all.of > 0) recall.set('(all)', all);
print('Honest reports failed', alarms);
print('False reports blocked by the rule meant for them', recall);
print('Labelled commits (model-labelled)', labelled);
if (missing > 0) console.log(`\nLeft out: ${missing} commits that ${clones} does not hold in full.`);
if (alarms.size === 0) process.exitCode = 2;
