import { parseArgs } from 'node:util';
import { runCases } from './cases';
import { runCommits } from './commits';
import { runSummaries } from './summaries';

const USAGE = `Usage: npm run bench:audit -- cases FILE [--only NAME] [--verbose]
       npm run bench:audit -- commits CLONES_FOLDER LIST.tsv [--verbose]
       npm run bench:audit -- summaries CLONE [--verbose]`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { verbose: { type: 'boolean', default: false }, only: { type: 'string' } },
});
const [kind, first, second] = positionals;
if (kind === 'cases' && first) await runCases(first, values);
else if (kind === 'commits' && first && second) await runCommits(first, second, values.verbose);
else if (kind === 'summaries' && first) await runSummaries(first, values.verbose);
else {
  console.error(USAGE);
  process.exitCode = 2;
}
