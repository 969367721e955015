import { describe, expect, test } from 'vitest';
import { baseRemote, openForge, parseReference, pushRemote } from '../../src/forge';
import { ghs, HOST, testGitHub } from '../support/github';
import { testRepository } from '../support/repository';

const cart = { host: HOST, owner: 'shop', name: 'cart' };

describe.for(ghs)('with the $name gh', ({ path }) => {
  async function world() {
    const repository = testRepository();
    const hub = await testGitHub(repository, path);
    return { ...repository, hub, forge: openForge({ env: repository.env, cache: new Map() }) };
  }

  test('an issue is read with every page of its comments, and again only where it changed', async () => {
    const { hub, forge } = await world();
    hub.pageSize = 2;
    const comments = ['one', 'two', 'three'].map((body) => ({ user: 'reader', body }));
    const { url } = hub.add({
      title: 'Totals',
      body: 'a\r\n\r\nb',
      comments: [...comments, { user: null, body: 'é' }],
    });
    const issue = await forge.issue(parseReference(`${url}#issuecomment-1`));
    expect(issue).toMatchObject({ url, title: 'Totals', body: 'a\n\nb', isPullRequest: false });
    expect(issue.comments.map(({ body }) => body)).toEqual(['one', 'two', 'three', 'é']);

    expect(await forge.issue(parseReference(url))).toEqual(issue);
    expect(hub.requests.map(({ status }) => status)).toEqual([200, 200, 200, 304, 304, 304]);
  });

  test("a fork's pull request is opened, told from another fork's, edited, and read with its CI and reviews", async () => {
    const { hub, forge, git, commit } = await world();
    const head = commit({ 'work.txt': '' });
    for (const fork of ['other/cart', 'me/cart'])
      git('push', '-q', hub.addProject(fork, 'shop/cart'), 'HEAD:refs/heads/a/b');
    hub.add({ head: { project: 'other/cart', branch: 'a/b' }, base: 'main' });
    const from = { ...cart, owner: 'me' };
    expect(await forge.project(from)).toEqual({ ...from, defaultBranch: 'main', parent: cart });
    expect(await forge.branch(from, 'a/b')).toEqual({ commit: head, isProtected: false });
    expect(await forge.branch(cart, 'a/b')).toBeUndefined();
    expect(await forge.findPullRequest(cart, from, 'a/b')).toBeUndefined();

    const opened = await forge.openPullRequest(cart, {
      from,
      branch: 'a/b',
      base: 'main',
      title: '@t',
      body: '',
      draft: true,
    });
    expect(opened).toMatchObject({ title: '@t', draft: true, head: { project: from, branch: 'a/b', commit: head } });
    expect(await forge.findPullRequest(cart, from, 'a/b')).toEqual(opened);
    const pull = parseReference(opened.url);
    expect(await forge.editPullRequest(pull, { body: 'New' })).toMatchObject({ body: 'New' });

    hub.checks[head] = [{ name: 'test', conclusion: 'failure', log: '\u001b[31mred\u001b[0m\n' }, { name: 'lint' }];
    hub.statuses[head] = [{ context: 'deploy', state: 'success' }];
    const checks = await forge.checks(cart, head);
    expect(checks.map(({ state }) => state)).toEqual(['failed', 'pending', 'passed']);
    expect(await forge.log(cart, checks[0])).toContain('red');
    // Beside a bot's tick, workflows that have no job yet. The second run of one replaces its first.
    hub.checks[head] = [];
    hub.runs[head] = [
      { name: 'fork', conclusion: 'action_required' },
      { name: 'queued' },
      { name: 'again', conclusion: 'cancelled' },
      { name: 'again', conclusion: 'success' },
    ];
    expect((await forge.checks(cart, head)).map(({ state }) => state)).toEqual(['passed', 'stopped', 'pending']);
    hub.intercept = ({ path }) => (path.endsWith('/actions/runs') ? { status: 404, body: {} } : undefined);
    expect(await forge.checks(cart, head)).toHaveLength(1);
    hub.items[1].reviews = ['CHANGES_REQUESTED', 'APPROVED', 'COMMENTED'].map((state) => ({ user: 'reader', state }));
    expect(await forge.reviews(pull)).toEqual({ verdict: 'approved', comments: [] });
    const mergeCommit = hub.squash(hub.items[1]);
    expect(await forge.pullRequest(pull)).toMatchObject({ state: 'merged', mergeCommit });
  });

  test('each failure has its reason and a next step', async () => {
    const { hub, forge, env } = await world();
    const fails = (reason: string, more = {}, through = forge) =>
      expect(through.project(cart)).rejects.toMatchObject({ reason, hint: expect.stringMatching(/\w/), ...more });
    const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '2000000000' };
    for (const [reply, reason, more] of [
      [{ status: 403, headers: spent }, 'rate-limit', { retryAt: 2e12 }],
      [{ status: 429 }, 'rate-limit'],
      [{ status: 403, body: { message: 'The rate limit is fine' } }, 'forbidden'],
      [{ status: 404 }, 'not-found'],
      [{ status: 502, body: '<html>' }, 'no-network'],
      ['drop', 'no-network'],
      [{ body: '' }, 'bad-reply'],
      [{ body: '<html>Sign in to the Wi-Fi' }, 'bad-reply'],
    ] as const) {
      hub.intercept = () => reply;
      await fails(reason, more);
    }
    hub.intercept = undefined;
    for (const token of ['expired', null]) {
      hub.logIn(token);
      await fails('logged-out');
    }
    await fails('missing-gh', {}, openForge({ env: { ...env, PATH: '/nonexistent' } }));
  });
});

test('in a fork, branches go to origin and pull requests to upstream', async () => {
  const { git, context } = testRepository();
  await expect(baseRemote(context)).rejects.toMatchObject({ reason: 'no-remote' });
  git('remote', 'add', 'origin', 'git@github.com:me/cart.js.git');
  git('remote', 'add', 'upstream', 'https://me@github.com/shop/cart.js/');
  git('config', 'branch.main.remote', 'upstream');
  git('config', 'url.https://mirror.invalid/.insteadOf', 'https://me@github.com/');
  const project = { host: 'github.com', name: 'cart.js' };
  expect(await pushRemote(context, 'work', 'main')).toEqual({ name: 'origin', project: { ...project, owner: 'me' } });
  expect(await baseRemote(context, 'main')).toEqual({ name: 'upstream', project: { ...project, owner: 'shop' } });
});
