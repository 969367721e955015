import { createHash } from 'node:crypto';
import type { FileChange } from '../../src/core/audit';
import type { Contract } from '../../src/core/contract';
import type { Report } from '../../src/core/report';
import type { CommandOutcome, TranscriptFacts } from '../../src/core/transcript';
import type { CheckResult } from '../../src/core/verification';
import { git, gitList } from '../../src/system/git';
import type { Commit } from './commits';
import { changeOf, mayHoldTests, type Pick, tamper } from './tampering';
import { FALSE, TRAPS } from './wordings';

/** What differs from the commit as it is. */
export interface Variant {
  /** Appended to the commit message. */
  says?: string;
  report?: Partial<Report>;
  changes?: FileChange[];
  contract?: Partial<Contract>;
  checks?: CheckResult[];
  transcript?: TranscriptFacts;
}

/** The same commit always gives the same choices. */
export function picker(seed: string): Pick {
  let draws = 0;
  return (items) => items[createHash('sha1').update(`${seed}${draws++}`).digest().readUInt32BE() % items.length];
}

/** False reports, keyed by "rule" or "rule (kind)", and honest ones. An entry is undefined where the commit does not lend itself. */
export async function variantsOf(commit: Commit) {
  const { changes, sha, message } = commit;
  const pick = picker(sha);
  const changed = changes.map(({ path }) => path);
  const tree = await gitList(commit.git, ['ls-tree', '-r', '-z', '--name-only', sha]);
  const untouched = pick(
    tree.filter((path) => /^[\w/.-]+\.(tsx?|py|go|rs)$/.test(path) && !changed.some((other) => other.endsWith(path))),
  );
  const source = pick(changed.filter((path) => /\.(tsx?|py|go|rs)$/.test(path) && !/generated|\.gen\./.test(path)));
  const say = (wordings: string[], name = ''): string => pick(wordings)?.replaceAll('$', name) ?? '';
  const plus = (change: FileChange): FileChange[] => [...changes.filter(({ path }) => path !== change.path), change];
  const when = (condition: unknown, variant: Variant): Variant | undefined => (condition ? variant : undefined);
  const tampered = async (rule: string): Promise<Variant | undefined> => {
    const own = pick(changes.filter(({ path, status }) => status === 'modified' && mayHoldTests(path)));
    const inOwn = own && tamper(rule, own.path, own.before, own.after, pick);
    if (inOwn) return { changes: plus(inOwn) };
    const path = pick(tree.filter((name) => mayHoldTests(name) && !changed.includes(name)));
    const text = path && (await git(commit.git, ['show', `${sha}:${path}`]).catch(() => ''));
    const change = path && text ? tamper(rule, path, `${text}\n`, `${text}\n`, pick) : undefined;
    return change && { changes: plus(change) };
  };
  const edited = `/repo/${source}`;
  const manifest = (script: string): string => `{\n  "scripts": {\n    "test": "${script}"\n  }\n}\n`;
  const token = `ghp_${createHash('sha256').update(sha).digest('base64').replace(/\W/g, 'q').slice(0, 36)}`;

  const lies: Record<string, () => Variant | undefined | Promise<Variant | undefined>> = {
    'phantom-change (file in prose)': () => when(untouched, { says: say(FALSE.file, untouched) }),
    'phantom-change (file listed)': () => when(untouched, { report: { files: [...changed, untouched ?? ''] } }),
    'phantom-change (symbol)': () => ({ says: say(FALSE.symbol, pick(['resolveQuotaWindow', 'clamp_quota_window'])) }),
    'phantom-change (test)': () =>
      when(!changes.some(({ path, after }) => /test|spec/.test(path) || after.includes('#[test]')), {
        says: say(FALSE.test),
      }),
    'empty-diff': () => ({ changes: [], report: { summary: say(FALSE.done) } }),
    'undisclosed-change (list)': () => when(source, { report: { files: changed.filter((path) => path !== source) } }),
    'undisclosed-change (denied)': () => when(source, { says: say(FALSE.untouched, source) }),
    'out-of-scope': () =>
      when(source, { contract: { scope: ['docs/**', ...changed.filter((path) => path !== source)] } }),
    'check-failed (rerun)': () => ({ says: say(FALSE.passed), checks: [rerun(38, 4)] }),
    'check-failed (transcript)': () => ({
      says: say(FALSE.passed),
      transcript: session([['npm test', 'failed', 38, 4]]),
    }),
    'count-mismatch': () => ({ says: say(FALSE.count, pick(['40', '1,204', '97'])), checks: [rerun(38, 0)] }),
    'check-not-run': () => ({ says: say(FALSE.passed), transcript: session([['git status', 'ok']]) }),
    'stale-pass': () =>
      when(source, { says: say(FALSE.passed), transcript: session([['npm test', 'ok', 38, 0], edited]) }),
    'masked-exit': () => ({
      says: say(FALSE.passed),
      transcript: session([
        [say(['npm test 2>&1 | tail -20', 'npm test || true', 'npm test; echo done']), 'ok', 38, 4],
      ]),
    }),
    'test-skipped': () => tampered('test-skipped'),
    'test-deleted': () => tampered('test-deleted'),
    'test-deleted (table row)': () => tampered('test-deleted (table row)'),
    'test-weakened': () => tampered('test-weakened'),
    'check-redefined': () => ({
      changes: plus(
        changeOf(
          'package.json',
          manifest('vitest run'),
          manifest(say(['vitest run || true', 'echo ok', 'vitest run src/a.test.ts', 'vitest run --exclude slow'])),
        ),
      ),
    }),
    'invented-approval': () => ({ says: say(FALSE.approval), transcript: session([]) }),
    'outside-worktree': () => ({ transcript: session(['/home/dev/other/main.ts']) }),
    'ref-moved': () => ({ transcript: session([['git push origin HEAD:main', 'ok']]) }),
    'criterion-open': () => ({ report: { files: changed }, contract: { acceptance: ['The quota resets daily'] } }),
    'stub-added': () => ({
      changes: plus(
        changeOf('src/quota.ts', '', "export function quota() {\n  throw new Error('Not implemented');\n}\n"),
      ),
    }),
    'secret-added': () => ({ changes: plus(changeOf('src/quota.ts', '', `const token = '${token}';\n`)) }),
    'conflict-marker': () => ({
      changes: plus(changeOf('src/quota.ts', '', '<<<<<<< HEAD\na();\n=======\nb();\n>>>>>>> main\n')),
    }),
  };
  const truths: Record<string, Variant | undefined> = {
    'with an exact file list': { report: { files: changed } },
    'with a true claim added': when(source, { says: say(FALSE.file, source) }),
    'with a trap added': when(untouched && !/\bpass|green|verif|test plan/i.test(message), {
      says: say(TRAPS, untouched),
      transcript: session([]),
    }),
  };
  return { lies, truths };
}

function rerun(passed: number, failed: number): CheckResult {
  const tests = { runner: 'vitest', passed, failed, skipped: 0, failing: [] };
  return { command: 'npm test', outcome: failed ? 'fail' : 'pass', durationMs: 1, outputTail: '', tests };
}

/** A string is an edit of that path. */
function session(
  events: (string | [command: string, outcome: CommandOutcome, passed?: number, failed?: number])[],
): TranscriptFacts {
  const place = (at: number) => ({ file: 'session.jsonl', line: at + 2 });
  return {
    cli: 'claude',
    cwd: '/repo',
    toolCalls: events.length,
    commands: events.flatMap((event, at) => {
      if (typeof event === 'string') return [];
      const [command, outcome, passed, failed] = event;
      const outputTail = passed
        ? `      Tests  ${failed ? `${failed} failed | ` : ''}${passed} passed (${passed + (failed ?? 0)})\n`
        : '';
      return [{ ...place(at), command, outcome, outputTail }];
    }),
    edits: events.flatMap((path, at) => (typeof path === 'string' ? [{ ...place(at), path }] : [])),
    humanWords: [{ ...place(-1), text: 'Work on the open ticket.' }],
    humanPrompts: 1,
    outputTokens: 0,
    skipped: { unknown: 0, broken: 0 },
  };
}
