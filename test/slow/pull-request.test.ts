import { join } from 'node:path';
import { expect, test } from 'vitest';
import { watcherFiles } from '../../src/protocol/wire';
import { chatTool, installPlugin, openChat } from '../support/chat';
import { ghs, rigGitHub } from '../support/github';
import { writeFiles } from '../support/repository';
import { type Rig, report, script, testRig } from '../support/rig';
import {
  answer,
  commit,
  committed,
  edits,
  eventsOf,
  followUp,
  gitIn,
  read,
  settings,
  toolResults,
} from '../support/tasks';

const files = {
  'notes.txt': 'one\n',
  'test/notes.sh': 'grep -q . notes.txt\n',
  ...settings({ checks: ['sh test/notes.sh'] }),
};
const first = edits(
  /Your task/,
  { 'notes.txt': 'two\n' },
  {
    summary: 'The count was stale. Fixes #7 and fixes #8, @boss. The password is Tr0ub4dor.',
    commitMessage: 'Write two\n\nCloses #8',
  },
);
const second = edits(/Second/, { 'notes.txt': 'three\n' }, { summary: 'It counts on.' });
const log = (cause: string) =>
  [
    '##[group]Run npm ci',
    'installed',
    '##[group]Run npm test',
    'env: ...',
    '##[endgroup]',
    `\u001b[31m${cause}\u001b[0m`,
    '##[error]Process completed with exit code 1.',
  ]
    .map((line) => `2027-01-01T00:00:00.0000000Z ${line}\n`)
    .join('');
const red = (cause: string) => [{ name: 'test', conclusion: 'failure', log: log(cause) }];
const pullIs = (rig: Rig, status: object) =>
  expect
    .poll(async () => (await rig.json('status')).tasks[0].pullRequestStatus, { interval: 500 })
    .toMatchObject(status);
const asked = (rig: Rig, words: RegExp) =>
  rig.until(({ decisions }) => decisions.find(({ question }) => words.test(question)));
const reply = async (rig: Rig, words: RegExp, text: string) => rig.json('answer', (await asked(rig, words)).id, text);

/** Somebody else's clone. Each call commits the files and pushes. */
function colleague(rig: Rig, url: string, branch: string) {
  const clone = join(rig.home.root, `theirs-${branch.replace('/', '-')}`);
  rig.git('clone', '-q', '-b', branch, url, clone);
  return (changes: Record<string, string>) => {
    gitIn(rig, clone, 'pull', '-q');
    commit(rig, changes, clone);
    gitIn(rig, clone, 'push', '-q');
    return gitIn(rig, clone, 'rev-parse', 'HEAD');
  };
}

test("a fork's draft is described, reviewed, squashed by hand, and then lets a waiting task start", async () => {
  const template = '## Summary\n<!-- What and why? -->\n\n## Checklist\n- [ ] I read it\n';
  const turns = [
    edits(/review comments/, { 'notes.txt': 'as reviewed\n' }, { summary: 'It is reworded.' }),
    { when: /Build on it/, steps: [] },
    first,
  ];
  const rig = await testRig(script(turns), { files: { ...files, '.github/PULL_REQUEST_TEMPLATE.md': template } });
  const hub = await rigGitHub(rig, ghs[0].path);
  rig.git('remote', 'rename', 'origin', 'upstream');
  rig.git('branch', '-u', 'upstream/main');
  rig.git('remote', 'add', 'origin', hub.addProject('me/cart', 'shop/cart'));
  const { task, branch, worktree } = await rig.start('claude', 'Mend the notes, as in #7');
  const one = await committed(rig, task);

  hub.logIn(null);
  expect((await rig.run(['land', task, '--pr'])).stderr).toContain('gh auth login');
  expect((await rig.run(['doctor'])).stdout).toContain('is not logged in');
  hub.logIn();
  commit(rig, { 'unreviewed.txt': 'no\n' }, worktree);
  expect((await rig.run(['land', task, '--pr'])).stderr).toContain('unreviewed.txt changed after the verified commit');
  const opened = await rig.json('land', task, '--pr', '--draft', '--verified-only');
  const [pull] = hub.items;
  expect(opened).toMatchObject({ phase: 'committed', merged: false, pullRequest: pull.url });
  expect(pull).toMatchObject({
    project: 'shop/cart',
    head: { project: 'me/cart', branch },
    draft: true,
    title: 'Write two',
  });
  expect([hub.headOf(pull), hub.git('shop/cart', 'branch', '--list', branch)]).toEqual([one.commit, '']);
  expect(pull.body).toMatch(
    /^## Summary\n\nThe count was stale. Fixes #7 and fixes issue #8, @\u200bboss.[\s\S]*- \[ \] I read it[\s\S]*<details>/,
  );
  expect(pull.body).not.toContain('Tr0ub4dor');
  expect(rig.git('log', '-1', '--format=%b', one.commit)).toContain('Closes issue #8');
  gitIn(rig, worktree, 'reset', '-q', '--hard', one.commit);
  const later = await rig.start('codex', 'Build on it', '--after', task);

  pull.body = `${pull.body.replace('[ ]', '[x]')}\n\nMy own note.`.replaceAll('\n', '\r\n');
  pull.comments.push({ user: 'coverage[bot]', body: 'Coverage fell' });
  pull.lineComments.push({ user: 'reader', body: 'Say it differently', path: 'notes.txt', line: 1 });
  pull.reviews.push({ user: 'reader', state: 'CHANGES_REQUESTED' });
  await pullIs(rig, { draft: true, review: 'changes-requested' });
  await reply(rig, /1 new comment/, 'yes');
  const two = await committed(rig, task, one.commit);
  expect(rig.messages().at(-1)).toContain('reader on notes.txt:1: Say it differently');
  expect(hub.headOf(pull)).toBe(one.commit);
  await answer(rig, 'land', 'Open a pull request');
  await expect.poll(() => pull.body).toContain(two.commit);
  expect(pull.body).toMatch(
    /count was stale[\s\S]*\[x\] I read it[\s\S]*It is reworded[\s\S]*<details>[\s\S]*My own note\.$/,
  );
  expect(pull.body.match(/<details>/g)).toHaveLength(1);
  expect(hub.items).toHaveLength(1);

  await expect.poll(() => hub.requests.at(-1).status).toBe(304);
  expect(await rig.json('status')).toMatchObject({ decisions: [], tasks: [{}, { queued: true }] });
  hub.intercept = () => 'drop';
  await rig.until(({ tasks }) => tasks[0].notes.some((note) => note.includes('could not reach')));
  const main = rig.git('rev-parse', 'main');
  const squashed = hub.squash(pull);
  hub.intercept = undefined;
  await rig.phase(task, 'landed');
  await rig.seatIs(later.seat, 'idle');
  expect([gitIn(rig, later.worktree, 'rev-parse', 'HEAD'), rig.git('rev-parse', 'main')]).toEqual([squashed, main]);
  await answer(rig, 'retire', 'yes');
  await rig.phase(task, 'retired');
  expect(rig.git('branch', '--list', branch)).toBe('');
  expect(hub.requests.filter(({ method }) => method !== 'GET').map(({ method }) => method)).toEqual(['POST', 'PATCH']);
});

test('a CI failure is repaired through the gate, a weakened test is not pushed, and repairs are bounded', async () => {
  const weakened = edits(/second cause/, { 'test/notes.sh': '[ -n "$CI" ] || grep -q . notes.txt\n' });
  const turns = [
    edits(/put the tests and CI back/, { 'test/notes.sh': files['test/notes.sh'], 'notes.txt': 'truly mended\n' }),
    { when: /third cause/, steps: [report([], { summary: 'The cause lies elsewhere.' })] },
    weakened,
    edits(/first cause/, { 'notes.txt': 'mended\n' }),
    first,
  ];
  const rig = await testRig(script(turns), { files });
  const hub = await rigGitHub(rig);
  const { task } = await rig.start('codex', 'Mend the notes');
  const one = await committed(rig, task);
  const lint = () => ({ name: 'lint', conclusion: 'failure', log: log('an old complaint') });
  hub.checks[rig.git('rev-parse', 'main')] = [lint(), { name: 'test', conclusion: 'success' }];
  hub.checks[one.commit] = [lint()];
  await rig.json('land', task, '--pr');
  const [pull] = hub.items;
  const shown = (path: string) => hub.git('shop/cart', 'show', `${hub.headOf(pull)}:${path}`);
  await reply(rig, /lint\. It fails on the base too/, 'Leave it');

  hub.checks[one.commit].push(...red('the first cause'));
  await expect.poll(() => shown('notes.txt')).toBe('mended');
  expect(rig.messages().at(-1)).toContain('== test ==\nRun npm test\nthe first cause\nProcess completed');
  expect(rig.messages().at(-1)).not.toMatch(/old complaint|installed/);
  expect(rig.reviews()).toHaveLength(2);

  const repaired = hub.headOf(pull);
  hub.checks[repaired] = red('the second cause');
  expect((await asked(rig, /may not be a true one/)).detail).toContain('It changes existing tests: test/notes.sh');
  expect((await rig.json('status')).decisions).toHaveLength(1);
  expect(hub.headOf(pull)).toBe(repaired);
  await reply(rig, /may not be a true one/, 'Have the seat mend');
  await expect.poll(() => shown('notes.txt')).toBe('truly mended');
  expect(shown('test/notes.sh')).toBe('grep -q . notes.txt');

  hub.checks[hub.headOf(pull)] = red('the third cause');
  await asked(rig, /has made 2 repairs already/);
  expect(eventsOf(rig, 'repair.requested')).toHaveLength(2);
  expect((await rig.run(['status'])).stdout).toContain(`${pull.url} · open · CI failed: test`);
  await reply(rig, /has made 2 repairs already/, 'yes');
  await asked(rig, /changed nothing/);
  hub.checks[hub.headOf(pull)] = [{ name: 'test', conclusion: 'success' }];
  await rig.until(({ tasks, decisions }) => tasks[0].pullRequestStatus.ci === 'passed' && decisions.length === 0);
  expect(pull.state).toBe('open');
});

test("others' pushes and conflicts are merged in when asked, and work after the merge gets a pull request of its own", async () => {
  const turns = [
    edits(/Third/, { 'more.txt': 'more\n' }, { summary: 'There is more.' }),
    edits(/conflict markers/, { 'notes.txt': 'resolved\n' }),
    second,
    first,
  ];
  const rig = await testRig(script(turns), { files });
  const hub = await rigGitHub(rig);
  const { task, branch, worktree } = await rig.start('claude', 'Mend the notes');
  await committed(rig, task);
  const hook = (text: string | null) => writeFiles(hub.bare('shop/cart'), { 'hooks/pre-receive': text });
  await rig.json('land', task, '--pr');
  const [pull] = hub.items;
  const push = colleague(rig, hub.bare('shop/cart'), branch);
  const suggested = push({ 'suggestion.txt': 'theirs\n' });
  await reply(rig, /Somebody else has pushed/, 'yes');
  await expect.poll(() => gitIn(rig, worktree, 'rev-parse', 'HEAD')).toBe(suggested);

  const two = await followUp(rig, task, 'Second');
  const theirs = push({ 'suggestion.txt': 'theirs again\n' });
  expect((await rig.run(['land', task, '--pr'])).stderr).toContain('has commits that the task lacks');
  expect(hub.headOf(pull)).toBe(theirs);
  await reply(rig, /Somebody else has pushed/, 'yes');
  const merged = await committed(rig, task, two.commit);
  hub.protectedBranches.push(branch);
  hook('#!/bin/sh\nexit 1\n');
  expect((await rig.run(['land', task, '--pr'])).stderr).toContain('is protected');
  hook(null);
  await rig.json('land', task, '--pr');
  expect(hub.git('shop/cart', 'show', `${branch}:suggestion.txt`, `${branch}:notes.txt`)).toBe('theirs again\nthree');

  colleague(rig, hub.bare('shop/cart'), 'main')({ 'notes.txt': 'moved on\n' });
  await reply(rig, /conflicts with main/, 'yes');
  await committed(rig, task, merged.commit);
  await rig.json('land', task, '--pr');
  await pullIs(rig, { conflicts: false, unpushed: false });
  hub.squash(pull);
  await answer(rig, 'retire', 'no');
  expect(read(rig.root, 'notes.txt')).toBe('one\n');

  const after = await followUp(rig, task, 'Third');
  expect((await rig.run(['land', task, '--pr'])).stderr).toContain('Land again once that is committed');
  await committed(rig, task, after.commit);
  expect(await rig.json('land', task, '--pr')).toMatchObject({ phase: 'committed', pullRequest: hub.items[1].url });
  expect(hub.git('shop/cart', 'diff', '--name-only', `main...${branch}`)).toBe('more.txt');
  expect(hub.items[1].body).toMatch(/^There is more/);
});

test.for(['--merge', '--pr'])('a base that was squashed and deleted is replaced, with %s', async (how) => {
  const rig = await testRig(script([first]), { files });
  const hub = await rigGitHub(rig);
  rig.git('switch', '-qc', 'feature');
  commit(rig, { 'notes.txt': 'one and a half\n', 'feature.txt': 'feature\n' });
  const { task, branch } = await rig.start('claude', 'Mend the notes');
  const one = await committed(rig, task);
  rig.git('switch', '-q', 'main');
  rig.git('merge', '-q', '--squash', 'feature');
  rig.git('branch', '-qD', 'feature');
  rig.git('stash', '-q');
  expect((await rig.run(['land', task, how])).stderr).toContain('--onto main');
  expect((await rig.decision('land')).options).toContain('Use main as the base');
  expect((await rig.run(['land', task, how, '--onto', 'nowhere'])).stderr).toContain('There is no branch "nowhere"');
  expect((await rig.run(['land', task, how, '--onto', 'main'])).stderr).toMatch(/main lacks .*squash/s);

  rig.git('stash', 'pop', '-q');
  rig.git('commit', '-qam', 'The feature');
  rig.git('push', '-q', 'origin', 'main');
  if (how === '--pr') {
    expect((await rig.run(['land', task, how])).stderr).toContain('Land again once that is committed');
    await committed(rig, task, one.commit);
    await rig.json('land', task, how);
    expect(hub.items).toMatchObject([{ base: 'main' }]);
    expect(hub.git('shop/cart', 'diff', '--name-only', `main...${branch}`)).toBe('notes.txt');
  } else {
    expect(await rig.json('land', task, how)).toMatchObject({ phase: 'landed', baseBranch: 'main' });
    expect([read(rig.root, 'notes.txt'), read(rig.root, 'feature.txt')]).toEqual(['two\n', 'feature\n']);
  }
});

test("a task begun from a stranger's pull request pushes to their fork, and follows it to another base", async () => {
  const rig = await testRig(script([first]), { files });
  rig.git('branch', 'stack');
  const hub = await rigGitHub(rig);
  hub.addProject('other/cart', 'shop/cart');
  const push = colleague(rig, hub.bare('other/cart'), 'main');
  push({ 'theirs.txt': 'theirs\n' });
  const pull = hub.add({ head: { project: 'other/cart', branch: 'main' }, base: 'stack', body: 'Their words.' });
  hub.headOf(pull);
  const { task } = await rig.start('claude', 'Finish it', '--from', pull.url);
  const { commit } = await committed(rig, task);
  await rig.json('land', task, '--pr');
  expect([hub.items.length, hub.git('other/cart', 'rev-parse', 'main')]).toEqual([1, commit]);
  expect(pull.body).toMatch(/^Their words\.\n\n\*\*Update.*\n\nThe count was stale/);

  pull.base = 'main';
  await rig.until(({ tasks }) => tasks[0].baseBranch === 'main');
  await rig.json('land', task, '--pr', '--onto', 'stack');
  expect(pull.base).toBe('stack');
  push({ '.claude/settings.json': '{}' });
  await reply(rig, /Somebody else has pushed/, 'yes');
  await rig.until(({ decisions }) => decisions.some(({ detail }) => detail?.includes('change .claude/settings.json')));
  pull.state = 'closed';
  await reply(rig, /closed without being merged/, 'Keep');
  expect((await rig.json('status')).tasks).toMatchObject([{ phase: 'committed' }]);
});

test('a watcher that is killed as the pull request opens leaves one, which closes the issue', async () => {
  const rig = await testRig(script([first]), { files });
  const hub = await rigGitHub(rig);
  const issue = hub.add({ title: 'The notes are stale' });
  const { task } = await rig.start('claude', 'Mend the notes', '--issue', issue.url);
  await committed(rig, task);
  hub.intercept = ({ method }) => {
    if (method === 'POST') process.kill(Number(read(watcherFiles(rig.places).pid)), 'SIGKILL');
  };
  await rig.run(['land', task, '--pr']);
  await pullIs(rig, { state: 'open' });
  expect(hub.requests.filter(({ method }) => method !== 'GET')).toHaveLength(1);
  expect(hub.items[1].body).toContain('\n\nCloses #1\n\n');

  hub.items[1].comments.push({ user: 'passer-by', body: 'Rename it', author_association: 'NONE' });
  expect(await rig.json('comments', task)).toEqual({ comments: 1 });
  await expect.poll(() => rig.messages().at(-1)).toContain('passer-by (not a collaborator): Rename it');
});

test('a lead chat relays the choice of a draft, and is woken when it is approved and green', async () => {
  const tool = (name: string, input?: object) => chatTool('claude', name, input);
  const rig = await testRig(
    script([
      { when: /ARGUMENTS: Lead/, steps: [tool('lead', { request: 'Lead' })] },
      { when: /^Begin$/, steps: [tool('start', { goal: 'Mend the notes', implementer: 'codex', reviewer: 'codex' })] },
      { when: /Call `pending`/, steps: [tool('pending')] },
      { when: /^draft$/, steps: [tool('relay', { decision: 'd1', quote: 'draft' })] },
      first,
    ]),
    { files },
  );
  const hub = await rigGitHub(rig);
  await installPlugin(rig, '--cli', 'claude');
  const chat = await openChat(rig, 'claude');
  await chat.type('/pair-watch Lead');
  await expect.poll(() => toolResults(rig)).toContain('This chat now leads');
  await chat.type('Begin');
  await expect.poll(() => toolResults(rig)).toContain('Push as a draft');
  await chat.type('draft');
  await expect.poll(() => hub.items).toMatchObject([{ draft: true }]);
  hub.items[0].reviews.push({ user: 'reader', state: 'APPROVED', body: 'Fine' });
  hub.checks[hub.headOf(hub.items[0])] = [{ name: 'test', conclusion: 'success' }];
  await expect.poll(() => toolResults(rig)).toMatch(/"ci":"passed".*"review":"approved"/);
});
