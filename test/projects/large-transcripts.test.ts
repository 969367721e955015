import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { MB, writeTranscript } from '../../bench/speed/inputs/transcripts';
import { memoryMb } from '../../bench/speed/processes';
import { connect } from '../../src/protocol/client';
import { cuedModel, kill, watcherPid } from '../support/field';
import { programs, report, testRig, write } from '../support/rig';
import { eventsOf } from '../support/tasks';

const SEATS = [
  { cli: 'claude', bytes: 600 * MB, longestLine: 20 * MB },
  { cli: 'codex', bytes: 200 * MB, longestLine: 20 * MB },
  ...['claude', 'codex', 'claude', 'codex'].map((cli) => ({ cli, bytes: 50 * MB, longestLine: 0 })),
] as const;
const MOST_MB = 300;

test('six seats with large transcripts: the watcher keeps answering, stays small and says what it skipped', async () => {
  const { script, cue } = cuedModel();
  const rig = await testRig(script);
  rig.configure({ driftModel: 'off' });
  const seats = [];
  for (const size of SEATS) seats.push({ ...size, ...(await rig.start(size.cli, cue(report([])))) });
  for (const { task, seat } of seats) {
    await rig.phase(task, 'answered');
    await rig.seatIs(seat, 'idle');
  }

  // The watcher that comes next has all of it to read.
  await kill(watcherPid(rig));
  const sessions = eventsOf(rig, 'seat.bound');
  const fileOf = (id: string) => sessions.findLast(({ seat }) => seat === id).transcript;
  for (const { cli, seat, bytes, longestLine, worktree } of seats)
    writeTranscript(cli, fileOf(seat), bytes, longestLine, worktree);
  appendFileSync(fileOf(seats[0].seat), '{"parentUuid":null,"message":{"id":"unfinish');

  const client = await connect({ cwd: rig.root, env: rig.env, programs });
  onTestFinished(client.close);
  const done = report(['a.txt'], { summary: 'Added a.txt. The tests pass.' });
  const work = cue(write('a.txt', 'a\n'), { shell: 'npm test' }, done);
  // A message waits, unconfirmed, until its seat's past has been read.
  const sending = Promise.all(seats.map(({ seat }) => rig.run(['send', seat, work])));
  const waits: number[] = [];
  for (let committed = 0; committed < SEATS.length; await sleep(20)) {
    const asked = performance.now();
    const { tasks, decisions } = await client.call('status', {});
    waits.push(Math.round(performance.now() - asked));
    expect(decisions.filter(({ kind }) => kind !== 'land')).toEqual([]);
    committed = tasks.filter(({ phase }) => phase === 'committed').length;
  }
  await sending;

  const peak = memoryMb([client.pid], 'VmHWM');
  waits.sort((a, b) => a - b);
  const wait = (share: number) => waits[Math.floor((waits.length - 1) * share)];
  console.log(`status: median ${wait(0.5)} ms, p95 ${wait(0.95)} ms, longest ${wait(1)} ms. Peak: ${peak | 0} MB.`);
  expect((await rig.run(['audit', seats[0].task])).stdout).toContain('0 unknown records and 1 broken record');
  expect((await rig.run(['audit', seats[1].task])).stdout).not.toContain('Skipped in the transcript');
  expect(peak).toBeLessThan(MOST_MB);
});
