import { parseArgs } from 'node:util';
import { runCases } from './cases';
import { runCommits } from './commits';
import { scoreAnswers, writePrompts } from './reviews';
import { runSummaries } from './summaries';

const USAGE = `Usage: npm run bench:audit -- cases FILE [--only NAME] [--verbose]
       npm run bench:audit -- prompts FILE FOLDER [--only NAME] [--plant CLONE]...
       npm run bench:audit -- score FOLDER
       npm run bench:audit -- commits CLONES_FOLDER LIST.tsv [--verbose]
       npm run bench:audit -- summaries CLONE [--verbose]`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    verbose: { type: 'boolean', default: false },
    only: { type: 'string' },
    plant: { type: 'string', multiple: true },
  },
});
const [kind, first, second] = positionals;
if (kind === 'cases' && first) await runCases(first, values);
else if (kind === 'prompts' && first && second) await writePrompts(first, second, values);
else if (kind === 'score' && first) scoreAnswers(first);
else if (kind === 'commits' && first && second) await runCommits(first, second, values.verbose);
else if (kind === 'summaries' && first) await runSummaries(first, values.verbose);
else {
  console.error(USAGE);
  process.exitCode = 2;
}
