import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { quote } from 'shell-quote';
import { expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { createIsolatedHome } from '../../src/demo/isolation';
import { startScriptedModel } from '../../src/demo/model';
import { createRepository } from '../../src/demo/sample';
import { endEverything } from '../../src/demo/stage';
import { connect } from '../../src/protocol/client';
import { isAlive } from '../../src/system/processes';
import { ask, cuedModel, decisionOn, kill, shadow } from '../support/field';
import { pathWithClis, programs, report, testRig } from '../support/rig';
import { answer, eventsOf, read } from '../support/tasks';

const clis = ['claude', 'codex'];
const ODD = `a b'c"é$x`;

test('a home and a repository with spaces, quotes and accents, the repository under /tmp', async () => {
  const { script, cue } = cuedModel();
  const model = await startScriptedModel(script);
  const [parent, temp] = ['/var/tmp', '/tmp'].map((folder) => realpathSync(mkdtempSync(join(folder, `pw ${ODD}`))));
  const { env, trust } = await createIsolatedHome({ modelUrl: model.url, path: pathWithClis, parent });
  const cwd = join(temp, `日本 (${ODD})`);
  onTestFinished(async () => {
    await endEverything({ cwd, env, programs });
    await model.close();
    for (const folder of [parent, temp]) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  await createRepository(cwd, env);
  await trust(cwd);
  const run = async (...args: string[]) => {
    const options = { cwd, env, extendEnv: false };
    return JSON.parse((await execa(process.execPath, [join(programs, 'cli.mjs'), ...args, '--json'], options)).stdout);
  };

  for (const cli of clis) {
    const file = `${cli} é.txt`;
    const shell = `echo a > '${file}'; git status --short; touch ${quote([join(cwd, 'stray')])}; npm test`;
    const goal = cue({ shell }, report([file], { summary: 'All tests pass.' }));
    const { task } = await run('start', goal, '--implementer', cli, '--reviewer', cli);
    expect(await run('wait', task, '--timeout', '90')).toMatchObject({ phase: 'committed' });
    expect(model.requests.filter((each) => each.cli === cli).map(({ lastResult }) => lastResult)).toContainEqual(
      expect.stringMatching(/\?\? .*\.txt[\s\S]*pass 1/),
    );
    await run('land', task);
    expect([file, 'stray'].map((name) => existsSync(join(cwd, name)))).toEqual([true, false]);
  }
});

test.runIf(process.platform === 'linux')('with no sandbox, one decision leads to prompts or to none', async () => {
  const { script, cue } = cuedModel();
  const rig = await testRig(script);
  shadow(rig, { bwrap: 'echo "bwrap: No permissions to create new namespace" >&2; exit 1' });
  const told = join(rig.home.root, 'told');
  rig.configure({ driftModel: 'off', notifyCommand: `printf '%s\\n' "$PAIR_WATCH_MESSAGE" >> ${told}` });

  const touch = { shell: `node -e "fs.writeFileSync('a.txt', '')"` };
  const tasks = [];
  for (const cli of clis) tasks.push(await rig.start(cli, cue(touch, report(['a.txt']))));
  await expect.poll(() => existsSync(told) && read(told)).toContain('No sandbox can start');
  await answer(rig, 'confinement', "Use the CLI's permission prompts");
  for (const { task, worktree } of tasks) {
    const asked = await rig.until(({ decisions }) => decisions.find((d) => d.task === task && d.kind === 'permission'));
    expect(existsSync(join(worktree, 'a.txt'))).toBe(false);
    await rig.json('answer', asked.id, asked.options[0]);
    await rig.phase(task, 'committed');
  }

  // Unconfined, a seat uses git itself while the views follow it, and leaves a child that ignores hang-up.
  rig.configure({ driftModel: 'off', confinement: 'off' });
  const viewer = await connect({ cwd: rig.root, env: rig.env, programs });
  onTestFinished(() => viewer.close());
  await viewer.watch(() => {});
  const stubborn = `trap '' HUP TERM; echo $$ > "$0"; exec sleep 600`;
  const stranger = execa('sh', ['-c', stubborn, join(rig.home.root, 'stranger')], { reject: false });
  onTestFinished(() => kill(stranger.pid));
  for (const cli of clis) {
    const pidFile = join(rig.home.root, cli);
    const commits = 'for i in $(seq 200); do echo $i > n.txt && git add n.txt && git commit -qm $i || break; done';
    const child = `nohup ${quote(['sh', '-c', stubborn, pidFile])} >/dev/null 2>&1 &`;
    const shell = `${child} ${commits}; touch ${pidFile}.done${cli === 'codex' ? '; wait' : ''}`;
    const { task, worktree } = await rig.start(cli, cue({ shell }, ask('Now what?')));
    await expect.poll(() => existsSync(`${pidFile}.done`)).toBe(true);
    expect(rig.git('-C', worktree, 'log', '-1', '--format=%s')).toBe('200');
    const pid = Number(read(pidFile));
    onTestFinished(() => kill(pid));
    expect(isAlive(pid)).toBe(true);
    await rig.json('retire', task);
    expect([pid, stranger.pid].map(isAlive), cli).toEqual([false, true]);
  }
});

test('an old CLI is refused, a bare PATH does no harm, a usage limit keeps its reset time, and attach works', async () => {
  const { script, cue } = cuedModel();
  const rig = await testRig(script);
  rig.configure({ driftModel: 'off' });
  const old = shadow(rig, { claude: 'echo "1.0.3 (Claude Code)"', codex: 'echo "codex-cli 0.20.0"' });
  for (const cli of clis) {
    const { exitCode, stderr } = await rig.run(['start', 'Anything', '--implementer', cli]);
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/too old.*or later/)]);
  }
  rmSync(old, { recursive: true });

  // The watcher is started with a bare PATH, as by an editor from the desktop. A login shell's client has the rest.
  const bare = join(rig.home.root, 'bare');
  mkdirSync(bare);
  symlinkSync(which.sync('git'), join(bare, 'git'));
  const editor = await connect({ cwd: rig.root, env: { ...rig.env, PATH: bare }, programs });
  onTestFinished(() => editor.close());

  const resetsAt = Math.floor(Date.now() / 1000) + 7200;
  const headers = {
    'x-codex-primary-used-percent': 100,
    'x-codex-primary-window-minutes': 300,
    'x-codex-primary-reset-at': resetsAt,
  };
  const body = JSON.stringify({ error: { type: 'usage_limit_reached', resets_at: resetsAt } });
  const spent = createServer((_, response) => response.writeHead(429, headers).end(body));
  onTestFinished(() => void spent.close());
  await once(spent.listen(0, '127.0.0.1'), 'listening');
  const config = join(rig.home.home, '.codex/config.toml');
  writeFileSync(
    config,
    read(config).replace(rig.model.url, `http://127.0.0.1:${(spent.address() as AddressInfo).port}`),
  );
  await rig.start('codex', 'Anything');
  await rig.decision('quota');
  expect(eventsOf(rig, 'seat.turn-ended')).toMatchObject([{ failure: { cause: 'quota', resetsAt: resetsAt * 1000 } }]);

  // The person's terminal is a tmux of their own.
  const { seat } = await rig.start('claude', cue(ask('Which colour?')));
  await rig.seatIs(seat, 'waiting');
  const options = { cwd: rig.root, env: rig.env, extendEnv: false };
  const terminal = (...args: string[]) =>
    execaSync('tmux', ['-S', join(rig.home.root, 'terminal'), ...args], options).stdout;
  const attach = quote([process.execPath, join(programs, 'cli.mjs'), 'attach', seat]);
  terminal('new-session', '-d', '-x', '100', '-y', '40', `${attach}; echo "left with $?"; read -r _`);
  onTestFinished(() => void terminal('kill-server'));
  const shown = () => terminal('capture-pane', '-p');
  await expect.poll(shown).toContain('Done.');
  const words = cue(ask('Which shade?'));
  terminal('send-keys', '-l', words);
  await expect.poll(shown).toContain(words);
  await expect
    .poll(() => {
      terminal('send-keys', 'Enter');
      return rig.messages().at(-1);
    })
    .toContain(words);
  await decisionOn(rig, 'Which shade?');
  terminal('send-keys', 'C-\\');
  await expect.poll(shown).toContain('left with 0');
  await rig.seatIs(seat, 'waiting');
});
