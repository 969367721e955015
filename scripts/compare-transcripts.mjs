// Compares what the built CLI reads from each transcript in FOLDER with FOLDER/expected.json.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node scripts/compare-transcripts.mjs FOLDER');
  process.exit(2);
}
const cli = fileURLToPath(new URL('../dist/programs/cli.mjs', import.meta.url));
const files = Object.entries(JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8')).files);
// With a home of its own, no cache from an earlier build can answer.
const home = mkdtempSync(join(tmpdir(), 'compare-transcripts-'));

async function differences(name, expected) {
  const args = [cli, 'transcript', resolve(folder, name), '--json'];
  const result = await execa(process.execPath, args, { env: { HOME: home }, extendEnv: false, reject: false });
  if (result.failed) return [result.stderr || result.stdout];
  const read = JSON.parse(result.stdout);
  const count = (outcome) => read.commands.filter((command) => command.outcome === outcome).length;
  const actual = {
    cli: read.cli,
    tool_calls: read.toolCalls,
    shell_commands: read.commands.length,
    failed_shell_commands: count('failed'),
    shell_not_run: count('not-run'),
    shell_unknown: count('unknown'),
    human_prompts: read.humanPrompts,
    output_tokens: read.outputTokens,
    files_edited_paths: read.filesEdited,
  };
  return Object.entries(actual)
    .filter(([key, value]) => !isDeepStrictEqual(value, expected[key]))
    .map(([key, value]) => `${key}: read ${JSON.stringify(value)}, expected ${JSON.stringify(expected[key])}`);
}

let agreeing = 0;
try {
  for (const [name, expected] of files) {
    const found = await differences(name, expected);
    if (found.length === 0) agreeing++;
    for (const difference of found) console.log(`${name}: ${difference}`);
  }
} finally {
  rmSync(home, { recursive: true });
}
console.log(`${agreeing} of ${files.length} transcripts agree.`);
process.exitCode = files.length > 0 && agreeing === files.length ? 0 : 1;
