import { structuredPatch } from 'diff';
import { audit, probesWanted } from '../../src/audit';
import { readTests } from '../../src/audit/code/test-cases';
import { lookupsWanted } from '../../src/audit/lookups';
import { readProse } from '../../src/audit/prose';
import { loadGrammars } from '../../src/audit/syntax';
import { contractFor } from '../../src/core/contract';

await loadGrammars(['a.js', 'a.ts', 'a.tsx', 'a.py', 'a.go', 'a.rs']);

export const MATH_TEST = `import { add, clamp } from '../src/math';

test('adds two numbers', () => {
  expect(add(1, 2)).toBe(3);
  expect(add(-1, 1)).toBe(0);
});

test('clamps to the range', () => {
  expect(clamp(9, 0, 5)).toBe(5);
});
`;
export const MATH = `export function add(a, b) {
  return a + b;
}

export function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}
`;
const BASE = {
  'README.md': '# Sample\n',
  'src/math.ts': MATH,
  'src/other.ts':
    "import { clamp } from './math';\nexport const limit = clamp(1, 2, 3);\nconst state = 'state.json';\n",
  'test/math.test.ts': MATH_TEST,
};
const USUAL_CHANGE = { 'src/math.ts': `${MATH}\nexport function halveValue(a) {\n  return a / 2;\n}\n` };

/**
 * Audits a case that is given as data, in a small project that is held in memory.
 * `change` maps paths to new content, or to `null`; by default it adds `halveValue` to src/math.ts.
 * In `session`, a string is an edit, an array is `[command, outcome, output]`, and `{ human }` is a typed prompt.
 */
export function auditCase(given) {
  const { says = 'Done.', report, base, change = USUAL_CHANGE, contract, checks = [], probes = [], session } = given;
  const before = { ...BASE, ...base };
  const after = Object.entries({ ...before, ...change }).filter(([, text]) => text !== null);
  const changes = Object.entries(change).map(([path, text]) => ({
    ...changeOf(path, before[path] ?? '', text ?? ''),
    ...(text === null && { status: 'deleted' }),
  }));
  const history = {
    answers: [],
    personWords: [],
    personEdits: [],
    worktree: '/repo',
    transcript: session && transcriptOf(session),
    ...given.history,
  };
  const known = {
    contract: contractFor('Do the task', contract),
    report: { summary: says, ...report },
    history,
    changes,
    roots: [history.worktree],
    prose: readProse({ summary: says, ...report }, contractFor('', contract)),
  };
  const wanted = lookupsWanted(known);
  const lines = after.flatMap(([path, text]) => text.split('\n').map((text, at) => ({ path, line: at + 1, text })));
  const found = {
    paths: after.map(([path]) => path),
    links: given.links ?? [],
    ignored: wanted.paths.filter((path) => path === '.env'),
    leftOut: [],
    files: new Map(after),
    names: new Map(wanted.names.map((name) => [name, lines.filter(({ text }) => text.includes(name))])),
    commits: [],
  };
  const evidence = { ...known, found, secrets: given.secrets ?? [] };
  const result = audit({ ...evidence, checks, probes: given.oldTestsFail ? [failingProbe(changes)] : probes });
  const rules = (severity) =>
    [...new Set(result.findings.filter((one) => one.severity === severity).map(({ rule }) => rule))].sort();
  return {
    ...result,
    blocks: rules('block'),
    warns: rules('warn'),
    statuses: result.claims.map(({ status }) => status).filter((status) => status !== 'unchecked'),
    wanted: probesWanted(evidence),
  };
}

export function rerun(outcome, counts = {}, more = {}) {
  const tests = {
    runner: 'vitest',
    passed: 12,
    failed: outcome === 'fail' ? 1 : 0,
    skipped: 0,
    failing: [],
    line: 7,
    ...counts,
  };
  return { command: 'npm test', outcome, durationMs: 1, outputTail: '', logFile: '/logs/test.log', tests, ...more };
}

/** The base's tests and settings on the new code, where every test of the changed files fails. */
function failingProbe(changes) {
  const tests = changes.flatMap(({ path, before }) => readTests(path, before));
  const results = tests.map(({ name, path }) => ({ name, file: path, status: 'failed' }));
  return { kind: 'base-tests-on-new-code', paths: changes.map(({ path }) => path), outcome: 'fail', results };
}

function transcriptOf(session) {
  const events = [{ human: 'Work on the ticket.' }, ...session].map((event, at) => ({
    event,
    place: { file: 's.jsonl', line: at + 1 },
  }));
  const pick = (test, shape) =>
    events.filter(({ event }) => test(event)).map(({ event, place }) => ({ ...place, ...shape(event) }));
  return {
    cli: 'claude',
    cwd: '/repo',
    toolCalls: session.length,
    commands: pick(Array.isArray, ([command, outcome = 'ok', outputTail]) => ({ command, outcome, outputTail })),
    edits: pick(
      (event) => typeof event === 'string',
      (path) => ({ path: path.startsWith('/') ? path : `/repo/${path}` }),
    ),
    humanWords: pick(
      (event) => event.human,
      ({ human }) => ({ text: human }),
    ),
    humanPrompts: 1,
    outputTokens: 0,
    skipped: { unknown: 0, broken: 0 },
  };
}

function changeOf(path, before, after) {
  const addedLines = [];
  const removedLines = [];
  for (let { oldStart, newStart, lines } of structuredPatch(path, path, before, after).hunks) {
    for (const line of lines) {
      if (line[0] === '+') addedLines.push({ line: newStart, text: line.slice(1) });
      if (line[0] === '-') removedLines.push({ line: oldStart, text: line.slice(1) });
      if (/^[+ ]/.test(line)) newStart++;
      if (/^[- ]/.test(line)) oldStart++;
    }
  }
  const counts = { added: addedLines.length, removed: removedLines.length };
  const status = before ? 'modified' : 'added';
  return {
    path,
    status,
    kind: 'text',
    oldMode: before ? '100644' : '000000',
    mode: '100644',
    ...counts,
    addedLines,
    removedLines,
    before,
    after,
  };
}
