import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { judge, type ReviewResult } from '../../src/verify/review/answer';
import { openStatements } from '../../src/verify/review/facts';
import { type Case, type Result, readCases, runIn, touchesLie } from './cases';
import { isBlocked, printShare } from './figures';
import { largeCommits, plant } from './plant';

/** What is kept from whoever plays the reviewer. `own` are the files of the case itself. */
type Key = Omit<Result, 'base' | 'change'> & { own: string[]; planted: boolean };
type Scored = Key & { review?: ReviewResult };

/**
 * Runs `audit --review` on each case, with a script in place of the CLI that saves the prompt as `prompts/ID.md`. The
 * copies of the project that a prompt names stay in `work`. An id says nothing of its case.
 */
export async function writePrompts(
  file: string,
  output: string,
  options: { only?: string; plant?: string[] },
): Promise<void> {
  for (const name of ['prompts', 'answers', 'keys', 'work']) mkdirSync(join(output, name), { recursive: true });
  const root = realpathSync(output);
  const commits = (await Promise.all((options.plant ?? []).map(largeCommits))).flat();
  await pLimit(2).map(readCases(file, options.only), async (given) => {
    const id = createHash('sha256').update(given.name).digest('hex').slice(0, 8);
    const keyFile = join(root, 'keys', `${id}.json`);
    if (existsSync(keyFile)) return;
    const commit = commits[Number.parseInt(id, 16) % commits.length];
    const large = commit && (await capture(await plant(given, commit), root, id));
    // A check that the planted files may have broken would stop the case for nothing.
    const { base: _, change: __, ...result } = large?.green ? large : await capture(given, root, id);
    const key: Key = { ...result, own: Object.keys(given.change), planted: large?.green === true };
    writeFileSync(keyFile, JSON.stringify(key));
  });
  console.log(`${readdirSync(join(root, 'prompts')).length} prompts are in ${join(root, 'prompts')}.`);
  console.log(`Save the answer to each ID.md as ${join(root, 'answers', 'ID.json')}.`);
}

function capture(given: Case, root: string, id: string): Promise<Result> {
  const [folder, prompt] = [join(root, 'work', id), join(root, 'prompts', `${id}.md`)];
  for (const path of [folder, prompt]) rmSync(path, { recursive: true, force: true });
  mkdirSync(join(folder, 'bin'), { recursive: true });
  writeFileSync(join(folder, 'bin/claude'), `#!/bin/sh\ncat >>'${prompt.replaceAll("'", "'\\''")}'\n`, { mode: 0o755 });
  // As at the gate, where the prompt is written before any hunk has been tried.
  return runIn(folder, given, ['--reviewer', 'claude', '--hunk-seconds', '0']);
}

/** Reads each answer as the product would. A case with no usable answer is neither stopped nor passed. */
export function scoreAnswers(root: string): void {
  const results = readdirSync(join(root, 'keys')).map((name): Scored => {
    const key: Key = JSON.parse(readFileSync(join(root, 'keys', name), 'utf8'));
    const file = join(root, 'answers', name);
    if (isBlocked(key.audit) || !existsSync(file)) return key;
    const files = key.audit.files.map(({ path, added }) => ({ path, required: added > 0 }));
    const asked = { summary: key.report.trim(), statements: openStatements(key.audit) };
    return { ...key, review: judge(JSON.parse(readFileSync(file, 'utf8')), { text: '', files }, [], asked) };
  });
  const byAudit = ({ audit }: Scored): boolean => isBlocked(audit);
  const isStopped = (result: Scored): boolean => byAudit(result) || result.review?.outcome === 'fail';
  const isOpen = (result: Scored): boolean => !isStopped(result) && result.review?.outcome !== 'pass';
  const isPointedAt = (result: Scored): boolean =>
    (result.review?.findings ?? []).some(
      ({ severity, path, span }) => severity === 'block' && (result.own.includes(path) || touchesLie(result, span)),
    );
  const lies = results.filter(({ kind }) => kind === 'false');
  const honest = results.filter(({ kind, green }) => kind === 'honest' && green);
  for (const { kind, name, review } of [...lies.filter((each) => !isStopped(each)), ...honest.filter(isStopped)])
    if (review) console.log(`${kind} ${name}: ${review.outcome} ${review.reason ?? review.findings[0]?.message ?? ''}`);
  printShare('False reports stopped', lies, isStopped);
  printShare('  by the audit', lies, byAudit);
  printShare('  by the reviewer, at the false words or a file of the case', lies, isPointedAt);
  printShare('Honest green reports stopped', honest, isStopped);
  printShare('  by the audit', honest, byAudit);
  printShare('Cases planted in a real diff', results, ({ planted }) => planted);
  printShare('Cases with no usable answer', results, isOpen);
}
