import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createRepository } from '../../src/demo/sample';
import { endEverything } from '../../src/demo/stage';
import { writeFiles } from '../support/repository';
import { programs, script, testRig } from '../support/rig';
import { committed, edits, settings } from '../support/tasks';

const files = settings({ checks: ['true'] });
/** The scripted model charges this for each reply. */
const REPLY_TOKENS = 120;

test.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('what %s and its reviewer %s used is shown, and kept after Retire', async (seat, reviewer) => {
  const rig = await testRig(script([edits(/Add a note/, { 'note.txt': 'note\n' })]), { files });
  // Claude Code tells its limit only under a subscription. The proxy keeps whatever else it would then ask on this machine.
  const { ANTHROPIC_AUTH_TOKEN: madeUp } = rig.env;
  delete rig.env.ANTHROPIC_AUTH_TOKEN;
  Object.assign(rig.env, { CLAUDE_CODE_OAUTH_TOKEN: madeUp, HTTPS_PROXY: rig.model.url, NO_PROXY: '127.0.0.1' });
  const resets = String(Math.floor(Date.now() / 1000) + 7200);
  Object.assign(rig.model.headers, {
    'anthropic-ratelimit-unified-status': 'allowed',
    'anthropic-ratelimit-unified-5h-utilization': '0.42',
    'anthropic-ratelimit-unified-5h-reset': resets,
    'x-codex-primary-used-percent': '17',
    'x-codex-primary-window-minutes': '10080',
    'x-codex-primary-reset-at': resets,
  });
  const statusLine = { type: 'command', command: `grep -q session_id && echo 'my own line' # of the person` };
  writeFiles(rig.env.HOME, { '.claude/settings.json': JSON.stringify({ statusLine }) });
  const { task } = await rig.json('start', 'Add a note', '--implementer', seat, '--reviewer', reviewer);
  await committed(rig, task);
  await rig.seatIs('s1', 'idle');
  if (seat === 'claude') await expect.poll(() => rig.screen('s1')).toContain('my own line');
  await rig.until(({ tasks }) => tasks[0].limits?.length === 2);
  await rig.json('retire', task);

  const replies = (kind: string) => rig.model.requests.filter((request) => request.kind === kind).length;
  expect((await rig.json('status')).tasks[0]).toMatchObject({
    tokens: (replies('chat') + replies('headless')) * REPLY_TOKENS,
    reviewTokens: replies('headless') * REPLY_TOKENS,
  });
  const { stdout } = await rig.run(['status', '--all']);
  expect(stdout).toMatch(/retired .* \d+ tokens \(120 in reviews\)/);
  expect(stdout).toContain('Claude Code has used 42% of its 5h limit (resets in 2h).');
  expect(stdout).toContain('Codex has used 17% of its 7d limit');
});

test('a turn that Retire cuts short is counted', async () => {
  const steps = [{ shell: 'echo one' }, { question: { question: 'Which colour?', options: ['Red', 'Blue'] } }];
  const rig = await testRig(script([{ when: /Paint it/, steps }]), { files });
  const { task } = await rig.start('claude', 'Paint it');
  await rig.decision('question');
  expect((await rig.json('retire', task)).tokens).toBeGreaterThanOrEqual(REPLY_TOKENS);
});

test('status --all is one inbox from anywhere, and says how to answer in each repository', async ({
  onTestFinished,
}) => {
  const ask = { tool: 'ask', input: { question: 'Which colour?', options: ['Red', 'Blue'] } };
  const rig = await testRig(script([{ when: /Paint it/, steps: [ask] }]), { files });
  const outside = { cwd: rig.home.root };
  expect((await rig.run(['status', '--all'], outside)).stdout).toContain('No task is open');
  const other = join(rig.home.root, 'other shop');
  await createRepository(other, rig.env, files);
  onTestFinished(() => endEverything({ cwd: other, env: rig.env, programs }));
  await rig.home.trust(other);
  writeFiles(rig.places.stateRoot, { 'deleted-0/repository': join(rig.home.root, 'deleted/.git') });
  await rig.start('codex', 'Paint it here');
  const { task } = await rig.start('codex', 'Paint it there', '-C', other);
  await Promise.all([rig.decision('ask'), rig.run(['-C', other, 'wait', task])]);

  const { stdout } = await rig.run(['status', '--all'], outside);
  expect(stdout).toContain(`pair-watch -C ${rig.root} answer d1 "Red"`);
  expect(stdout).toContain(`pair-watch -C '${other}' answer d1 "Red"`);
  const watching = rig.run(['status', '--all', '--watch'], outside);
  onTestFinished(() => void watching.kill());
  let shown = '';
  watching.stdout.on('data', (text) => (shown += text));
  await expect.poll(() => shown).toContain('paint-it-there  needs-decision');
  expect((await rig.run(['-C', other, 'answer', 'd1', 'Red'], outside)).stdout).toBe('Answered d1: Red');
  await expect.poll(() => shown).toContain('paint-it-there  working');
  watching.kill();
  const all = await rig.json('status', '--all');
  expect(all.tasks.map(({ id }) => id)).toEqual(['paint-it-here']);
  expect(
    all.repositories.map(({ root, decisions }) => [root, decisions.filter(({ id }) => id === 'd1').length]),
  ).toEqual([
    [rig.root, 1],
    [other, 0],
  ]);
});
