import { randomUUID } from 'node:crypto';
import { contractFor } from '../../../src/core/contract';
import { type Event, FORMAT_VERSION } from '../../../src/core/events';

const TURNS_PER_TASK = 32;
const SENTENCE = 'The discount must give whole cents, and the cart must keep its order. ';

/** The journal of a long-used repository: retired tasks of about 200 events each. */
export function journalOf(events: number): string {
  const lines: object[] = [{ journal: 'pair-watch', format: FORMAT_VERSION }];
  for (let number = 1; lines.length <= events; number++) {
    for (const event of taskEvents(`task-${number}`, `s${number}`))
      lines.push({ at: Date.UTC(2026, 0, 1) + lines.length * 1000, events: [event] });
  }
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}

function* taskEvents(task: string, seat: string): Iterable<Event> {
  const commit = '0'.repeat(40);
  const place = { branch: `pair-watch/${task}`, worktree: `/nowhere/${task}`, baseBranch: 'main', baseCommit: commit };
  const contract = contractFor(SENTENCE);
  yield {
    type: 'task.created',
    task,
    by: 'cli',
    contract,
    ...place,
    profile: {},
    after: [],
    needsSandboxChoice: false,
  };
  yield { type: 'seat.added', task, seat, candidates: ['claude'], source: 'default' };
  yield { type: 'task.prepared', task, head: commit, gitDir: `/nowhere/.git/${task}` };
  yield { type: 'seat.launched', task, seat, confined: true };
  for (let turn = 1; turn <= TURNS_PER_TASK; turn++) {
    const id = randomUUID();
    yield { type: 'message.queued', task, seat, id, kind: 'findings', text: SENTENCE.repeat(4), wantsReport: true };
    yield { type: 'message.handed', task, seat, id };
    yield { type: 'seat.turn-started', task, seat, by: 'watcher' };
    yield { type: 'message.delivered', task, seat, id };
    yield { type: 'seat.turn-ended', task, seat, outcome: 'completed', reply: SENTENCE.repeat(2) };
    yield { type: 'seat.used', task, seat, tokens: turn * 1000 };
  }
  yield { type: 'retire.requested', task, by: 'cli' };
  yield { type: 'seat.stopped', task, seat };
  yield { type: 'task.retired', task };
}
