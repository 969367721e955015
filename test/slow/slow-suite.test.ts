import { expect, test } from 'vitest';
import { writeFiles } from '../support/repository';
import { script, testRig } from '../support/rig';
import { answer, committed, edits, eventsOf, settings } from '../support/tasks';

const UNTIL_RELEASED = 'until [ -e ~/released ]; do sleep 0.1; done';

test('a slow check is skipped for docs, is cancelled by a newer report, and runs beside the review', async () => {
  const command = `grep -q quick src/code || { ${UNTIL_RELEASED}; grep newer src/code; }`;
  const checks = [{ name: 'slow', command, paths: ['src/**'] }];
  const rig = await testRig(
    script([
      edits(/Newer/, { 'src/code': 'newer\n' }),
      edits(/Code/, { 'src/code': 'stale\n' }),
      edits(/Quick/, { 'src/code': 'quick\n' }),
      edits(/Your task/, { 'README.md': '# Cart\n' }),
    ]),
    { files: settings({ checks }) },
  );
  const { task } = await rig.start('claude', 'Write a README');
  const docs = await committed(rig, task);
  expect((await rig.json('audit', task)).checks).toMatchObject([{ outcome: 'not-applicable' }]);
  // A review starts early only beside a check that has been seen to work.
  await rig.json('send', task, 'Quick');
  const first = await committed(rig, task, docs.commit);

  await rig.json('send', task, 'Code');
  await rig.until(({ tasks, seats }) => tasks[0].step === 'Running slow' && seats[0].status === 'idle');
  await rig.json('send', task, 'Newer');
  await expect.poll(() => rig.reviews().at(-1).message).toContain('+newer');
  expect(eventsOf(rig, 'round.judged')).toHaveLength(2);
  writeFiles(rig.home.home, { released: '' });
  const { commit } = await committed(rig, task, first.commit);
  expect(rig.git('show', `${commit}:src/code`)).toBe('newer');
  expect(eventsOf(rig, 'round.judged').map(({ round }) => round)).toEqual([1, 2, 4]);
});

test('a timeout offers to keep waiting, and passes are not run twice', async () => {
  const checks = ['node --test', { command: UNTIL_RELEASED, timeoutSeconds: 1 }];
  const rig = await testRig(script([edits(/Your task/, { notes: 'one\n' })]), {
    files: settings({ checks }),
  });
  const { task } = await rig.start('codex', 'Write notes');
  await rig.decision('timeout');
  writeFiles(rig.home.home, { released: '' });
  await answer(rig, 'timeout', 'Keep waiting');
  await committed(rig, task);
  expect((await rig.json('audit', task)).checks[0]).toMatchObject({ outcome: 'pass', cached: true });
});
