import fc from 'fast-check';
import { expect, test } from 'vitest';
import { contractFor } from '../../../src/core/contract';
import { clearedTree } from '../../../src/core/gate';
import { emptyState, fold, machine } from '../../support/state';

const task = 't';
const contract = contractFor('Goal', { checks: [{ command: 'make test' }] });
const created = {
  type: 'task.created',
  task,
  by: 'cli',
  contract,
  branch: 'b',
  worktree: '/w',
  baseCommit: 'base',
  profile: {},
  after: [],
  needsSandboxChoice: false,
};

const tree = fc.constantFrom('A', 'B');
const outcome = fc.constantFrom('pass', 'pass', 'pass', 'pass', 'fail', 'did-not-run');
/** Steps name a round and a contract version by how far back they lie, so that late results for old ones occur. */
const back = fc.constantFrom(0, 0, 0, 1);
const steps = fc.array(
  fc.oneof(
    {
      weight: 3,
      arbitrary: fc.record({ do: fc.constant('report'), tree, interim: fc.constantFrom(false, false, false, true) }),
    },
    {
      weight: 6,
      arbitrary: fc.record({
        do: fc.constant('judge'),
        back,
        versionBack: back,
        audit: outcome,
        checks: outcome,
        review: outcome,
      }),
    },
    { weight: 1, arbitrary: fc.record({ do: fc.constant('override'), tree }) },
    {
      weight: 3,
      arbitrary: fc.record({ do: fc.constantFrom('say', 'amend', 'edit', 'retry', 'cancel', 'reject', 'waive'), back }),
    },
  ),
  { maxLength: 25 },
);

/** Plays steps as events, keeping its own account of the one tree that has earned a commit. */
function play(script) {
  const state = emptyState();
  const entries = [];
  const record = (event) => {
    entries.push(JSON.stringify({ at: entries.length, events: [{ task, ...event }] }));
    fold(state, { at: entries.length - 1, events: [{ task, ...event }] });
  };
  record(created);
  const reports = [];
  let version = 1;
  let earned = new Set();
  const opened = [];
  for (const step of script) {
    const round = Math.max(1, reports.length - (step.back ?? 0));
    const isNewest = round === reports.length;
    if (step.do === 'report') {
      reports.push(step);
      earned = new Set();
      record({
        type: 'report.received',
        report: { summary: '' },
        snapshot: step.tree,
        base: 'base',
        tip: 'base',
        empty: false,
        interim: step.interim,
      });
    } else if (step.do === 'say' || step.do === 'amend') {
      version++;
      earned = new Set();
      record(
        step.do === 'say'
          ? { type: 'person.said', id: `${version}`, text: 'More', by: 'cli' }
          : { type: 'contract.amended', contract, by: 'file', reason: '' },
      );
    } else if (step.do === 'waive') record({ type: 'checks.waived', by: 'cli' });
    else if (reports.length === 0) continue;
    else if (step.do === 'judge') {
      const { audit, checks, review } = step;
      const judged = reports[round - 1].tree;
      const passed = [audit, checks, review].every((each) => each === 'pass');
      if (passed && isNewest && step.versionBack === 0) earned.add(judged);
      record({
        type: 'round.judged',
        round,
        judgement: {
          tree: judged,
          contractVersion: version - step.versionBack,
          audit,
          checks,
          review,
          file: '',
          findings: '',
        },
      });
    } else if (step.do === 'override') {
      earned.add(step.tree);
      record({ type: 'gate.overridden', round, tree: step.tree, by: 'cli', reason: 'Because' });
    } else {
      if (step.do === 'edit') reports[round - 1] = { ...reports[round - 1], edited: true };
      const types = {
        edit: 'round.outdated',
        retry: 'round.retried',
        cancel: 'round.closed',
        reject: 'commit.rejected',
      };
      record({ type: types[step.do], round, why: 'cancelled', output: 'No' });
    }
    const cleared = clearedTree(state, state.tasks.get(task));
    if (cleared) opened.push({ cleared, earned: [...earned], report: reports.at(-1) });
  }
  return { state, entries, opened };
}

test('in any order of events, the gate opens only for the newest report, on three passes or an override under the current contract', () => {
  let openings = 0;
  fc.assert(
    fc.property(steps, (script) => {
      for (const { cleared, earned, report } of play(script).opened) {
        openings++;
        expect(earned).toContain(cleared);
        expect(report).toEqual({ do: 'report', tree: cleared, interim: false });
      }
    }),
    { seed: 11, numRuns: 1500 },
  );
  expect(openings).toBeGreaterThan(200);
});

test('replaying the journal gives the same state', () => {
  fc.assert(
    fc.property(steps, (script) => {
      const { state, entries } = play(script);
      const replayed = emptyState();
      for (const line of entries) fold(replayed, machine.parse(JSON.parse(line)));
      const gate = (of) => [
        clearedTree(of, of.tasks.get(task)),
        of.tasks.get(task).contractVersion,
        of.tasks.get(task).rounds.map(({ judgement, closed, attempt }) => [judgement, closed, attempt]),
      ];
      expect(gate(replayed)).toEqual(gate(state));
    }),
    { seed: 12, numRuns: 200 },
  );
});
