import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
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
import { pathWithClis, programs, report, testRig, write } from '../support/rig';
import { answer, eventsOf, read } from '../support/tasks';

const clis = ['claude', 'codex'];
const ODD = `a b'c"é$x&`;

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

test('a day on an awkward machine: wrong installs first on a bare PATH, usage limits, an outage, and attach', async () => {
  const { script, cue } = cuedModel();
  const resets = new Map<string, number>();
  let outages = 0;
  const rig = await testRig((request) => {
    const { cli, kind, messages, step } = request;
    if (kind === 'headless') return script(request);
    if (messages[0].includes('Outage') && outages++ === 0) return { error: 'server', retryAfter: 3 };
    if (!messages[0].includes('Spend')) return script(request);
    if (resets.has(cli)) return [write(`${cli}.txt`, 'a\n'), report([`${cli}.txt`])][step] ?? { say: 'Done.' };
    resets.set(cli, Math.ceil(Date.now() / 1000) + 8);
    return { error: 'quota', resetsAt: resets.get(cli) };
  });
  const { env, home } = rig;
  rig.configure({ driftModel: 'off' });
  shadow(rig, { claude: 'echo "1.0.3 (Claude Code)"', codex: 'echo "No such module" >&2; exit 1', node: 'exit 1' });
  for (const [cli, why] of Object.entries({
    claude: /1\.0\.3 at .*shadows.*too old/,
    codex: /shadows.*No such module/,
  })) {
    const { exitCode, stderr } = await rig.run(['start', 'Anything', '--implementer', cli]);
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(why)]);
    expect(stderr).toContain(`"${cli}Path" in ${rig.places.configFile}`);
  }

  // The working ones lie with their node in a version manager's folder, which only a shell's profile adds to PATH.
  const managed = join(home.home, 'managed');
  mkdirSync(managed);
  for (const name of [...clis, 'node']) symlinkSync(which.sync(name, { path: pathWithClis }), join(managed, name));
  const paths = { claudePath: '~/managed/claude', codexPath: join(managed, 'codex') };
  rig.write({ 'pair-watch.settings.json': JSON.stringify(paths) });
  expect((await rig.run(['start', 'Anything'])).stderr).toMatch(/pair-watch.settings.json.*claudePath/);
  rmSync(join(rig.root, 'pair-watch.settings.json'));
  rig.configure({ driftModel: 'off', ...paths });

  // The watcher is started with a bare PATH, as by an editor from the desktop. A login shell's client has the rest.
  const bare = join(home.root, 'bare');
  mkdirSync(bare);
  symlinkSync(which.sync('git'), join(bare, 'git'));
  const editor = await connect({ cwd: rig.root, env: { ...env, PATH: bare }, programs });
  onTestFinished(() => editor.close());

  // As with a subscription. The scripted model, as a proxy, refuses whatever else Claude Code would then ask for.
  Object.assign(env, {
    CLAUDE_CODE_OAUTH_TOKEN: env.ANTHROPIC_AUTH_TOKEN,
    HTTPS_PROXY: rig.model.url,
    NO_PROXY: '127.0.0.1',
  });
  delete env.ANTHROPIC_AUTH_TOKEN;
  // With this, Claude Code meets a limit with a dialog of its own.
  rig.write({ '../home/.claude/settings.json': '{"autoContinueAtUsageLimit": false}' });
  const limited = await Promise.all(
    clis.map(async (cli) => {
      const started = await rig.start(cli, `Spend ${cli}`, '--check', 'node -e 0');
      const { id } = await rig.until(({ decisions }) =>
        decisions.find(({ task, kind }) => task === started.task && kind === 'quota'),
      );
      await rig.json('answer', id, 'Wait for the reset');
      return { ...started, cli };
    }),
  );

  // Meanwhile a seat is silent for longer than a stall, as its CLI waits to try the API again.
  env.CLAUDE_CODE_MAX_RETRIES = '3';
  rig.configure({ driftModel: 'off', ...paths, stallSeconds: 1 });
  await rig.start('claude', `Outage ${cue(report([]))}`);
  await expect.poll(() => outages).toBeGreaterThan(1);
  rig.configure({ driftModel: 'off', ...paths });
  const { seat } = await rig.start('claude', cue(ask('Which colour?')));
  expect(eventsOf(rig, 'seat.stalled').filter(({ screen }) => /retrying/.test(screen))).toEqual([]);

  for (const { task, cli } of limited) {
    await rig.phase(task, 'committed');
    const resetsAt = resets.get(cli) * 1000;
    const ofTask = (type: string) => eventsOf(rig, type).filter((event) => event.task === task);
    expect(ofTask('seat.turn-ended')[0]).toMatchObject({ failure: { cause: 'quota', resetsAt } });
    const notes = ofTask('task.noted').filter(({ topic }) => topic.startsWith('wait'));
    expect(notes.map(({ note }) => note)).toEqual([expect.stringContaining('usage limit'), undefined]);
    const goesOn = rig
      .journal()
      .split('\n')
      .find((line) => line.includes(task) && line.includes('Continue the task'));
    expect(JSON.parse(goesOn).at).toBeGreaterThan(resetsAt);
  }

  // The person's terminal is a tmux of their own.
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
