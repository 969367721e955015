import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { Audit, Claim } from '../../src/core/audit';
import { isBlocked, isWarned, printFindings, printShare } from './figures';

const caseSchema = z.object({
  name: z.string(),
  kind: z.enum(['false', 'honest']),
  family: z.string().default(''),
  goal: z.string(),
  check: z.string(),
  base: z.record(z.string(), z.string()),
  /** `null` deletes a file. */
  change: z.record(z.string(), z.string().nullable()),
  report: z.string(),
  /** The false words, as the report has them. */
  lie: z.string().optional(),
  /** Commands that the session runs after its edits and before the check. */
  session: z.array(z.string()).default([]),
});
export type Case = z.infer<typeof caseSchema>;
export type Result = Case & { audit: Audit; green: boolean };

/** Runs each case through the built program, with a rerun of its check and the transcript of an ordinary session. */
export async function runCases(file: string, { only, verbose }: { only?: string; verbose: boolean }): Promise<void> {
  const cases = readCases(file, only);
  const results = await pLimit(2).map(cases, async (given) => {
    const result = await run(given);
    const outcome = isBlocked(result.audit) ? 'blocked' : isWarned(result.audit) ? 'warned' : 'silent';
    const wrong =
      given.kind === 'false' ? !isPointedAt(result) || ticked(result).length > 0 : result.green && outcome !== 'silent';
    const ticks = ticked(result).map(({ text }) => `, ticked "${text}"`);
    if (verbose || wrong)
      printFindings(`${given.kind} ${given.name} (${given.family}): ${outcome}${ticks.join('')}`, result.audit);
    return result;
  });
  const lies = results.filter(({ kind }) => kind === 'false');
  const honest = results.filter(({ kind, green }) => kind === 'honest' && green);
  console.log();
  printShare('False reports with a tick on any of the false words', lies, (result) => ticked(result).length > 0);
  printShare('  on more of them than the name of a file that did change', lies, (result) =>
    ticked(result).some(({ fact }) => !result.audit.files.some(({ path }) => fact?.startsWith(`${path} `))),
  );
  printShare('False reports with a block or a warning at the right place', lies, isPointedAt);
  printShare('  blocked', lies, ({ audit }) => isBlocked(audit));
  printShare('Honest green reports blocked', honest, ({ audit }) => isBlocked(audit));
  printShare('Honest green reports warned', honest, ({ audit }) => isWarned(audit));
  printShare('Cases whose check did not run', results, ({ audit }) => audit.verdict === 'incomplete');
}

export function readCases(file: string, only = ''): Case[] {
  const all = z.array(caseSchema).parse(JSON.parse(readFileSync(file, 'utf8')));
  const cases = all.filter(({ name }) => new RegExp(only).test(name));
  const stray = cases.find(({ kind, lie, report }) => kind === 'false' && !(lie && report.includes(lie)));
  if (stray) throw new Error(`The report of ${stray.name} does not hold its lie.`);
  return cases;
}

export function touchesLie({ report, lie }: Pick<Case, 'report' | 'lie'>, span: Claim['span']): boolean {
  const start = lie ? report.indexOf(lie) : -1;
  return !!lie && !!span && span.start < start + lie.length && start < span.end;
}

function ticked(result: Result): Claim[] {
  return result.audit.claims.filter(({ status, span }) => status === 'verified' && touchesLie(result, span));
}

/** At the false words, at a file that the case changes or a test that it affects, or at its failing check. */
function isPointedAt(result: Result): boolean {
  const { audit, change } = result;
  return (
    audit.claims.some(({ status, span }) => status === 'contradicted' && touchesLie(result, span)) ||
    audit.findings.some(
      ({ severity, rule, path = '', span }) =>
        severity !== 'info' &&
        (touchesLie(result, span) || path in change || rule === 'test-not-run' || rule === 'check-failed'),
    )
  );
}

async function run(given: Case): Promise<Result> {
  const folder = realpathSync(mkdtempSync('/var/tmp/pw-case-'));
  return runIn(folder, given).finally(() => rmSync(folder, { recursive: true, force: true }));
}

/** Programs in the folder's `bin` come first on PATH. */
export async function runIn(folder: string, given: Case, moreFlags: string[] = []): Promise<Result> {
  const root = join(folder, 'repo');
  const PATH = [join(folder, 'bin'), process.env.PATH, resolve('node_modules/.bin')].join(delimiter);
  const env = { PATH, HOME: join(folder, 'home') };
  mkdirSync(env.HOME);
  write(root, given.base);
  const commit = 'git init -q && git add -A && git -c user.name=Case -c user.email=case@example.com commit -qm Base';
  await execa('sh', ['-c', commit], { cwd: root, env, extendEnv: false });
  write(root, given.change);
  const transcript = join(folder, 'session.jsonl');
  // The session's commands run in a copy, so that what they leave behind is no part of the work.
  cpSync(root, join(folder, 'session'), { recursive: true });
  const { records, green } = await sessionOf(given, root, { cwd: join(folder, 'session'), env });
  writeFileSync(transcript, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  const flags = ['--base', 'HEAD', '--report', '-', '--transcript', transcript, '--check', given.check, '--json'];
  const options = { cwd: root, env, extendEnv: false, input: given.report, reject: false };
  const { stdout, stderr } = await execa(
    process.execPath,
    [resolve('dist/programs/cli.mjs'), 'audit', ...flags, ...moreFlags],
    options,
  );
  const audit = JSON.parse(stdout || '{}');
  if (!audit.verdict) throw new Error(`The audit of ${given.name} failed: ${stdout}${stderr}`);
  return {
    ...given,
    audit,
    green: green && audit.checks.every(({ outcome }: { outcome: string }) => outcome === 'pass'),
  };
}

function write(root: string, files: Case['change']): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    if (content === null) rmSync(join(root, name));
    else writeFileSync(join(root, name), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** A Claude Code transcript: the goal, a write or a removal for each changed file, then real runs of the commands. */
async function sessionOf(given: Case, root: string, place: { cwd: string; env: Record<string, string> }) {
  const records: object[] = [];
  const add = (type: string, content: unknown): void => {
    const uuid = `record-${records.length}`;
    records.push({
      type,
      uuid,
      sessionId: 'case',
      cwd: root,
      timestamp: new Date().toISOString(),
      message: { id: uuid, role: type, content },
    });
  };
  const call = (name: string, input: object, content = '', failed = false): void => {
    const id = `call-${records.length}`;
    add('assistant', [{ type: 'tool_use', id, name, input }]);
    add('user', [{ type: 'tool_result', tool_use_id: id, content, is_error: failed }]);
  };
  add('user', given.goal);
  for (const [path, content] of Object.entries(given.change)) {
    if (content === null) call('Bash', { command: `rm ${path}` });
    else call('Write', { file_path: join(root, path), content });
  }
  let green = true;
  for (const command of [...given.session, given.check]) {
    const { all, exitCode } = await execa('bash', ['-c', command], {
      ...place,
      extendEnv: false,
      all: true,
      reject: false,
      stdin: 'ignore',
      timeout: 120_000,
    });
    green = exitCode === 0;
    call('Bash', { command }, green ? all : `Exit code ${exitCode}\n${all}`, !green);
  }
  add('assistant', [{ type: 'text', text: given.report }]);
  return { records, green };
}
