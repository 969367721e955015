import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { expect, test } from 'vitest';
import { programs, script, testRig } from '../support/rig';

/** Stands in for a desktop editor's binary: it names itself Electron, and opens a window unless told to be Node. */
function electronIn(folder) {
  const [electron, preload, log] = ['electron', 'preload.cjs', 'started'].map((name) => join(folder, name));
  writeFileSync(
    preload,
    `Object.defineProperty(process.versions, 'electron', { value: '39.0.0' });
    process.execPath = ${JSON.stringify(electron)};
    require('fs').appendFileSync(${JSON.stringify(log)}, require('path').basename(process.argv[1]) + '\\n');`,
  );
  const lines = [
    '#!/bin/sh',
    '[ "$ELECTRON_RUN_AS_NODE" = 1 ] || { echo "A window opened." >&2; exit 9; }',
    `exec ${quote([process.execPath, '--require', preload])} "$@"`,
  ];
  writeFileSync(electron, lines.join('\n'), { mode: 0o755 });
  return { electron, started: () => new Set(readFileSync(log, 'utf8').trim().split('\n')) };
}

test("every program runs on a desktop editor's Electron, and keeps that from its children", async () => {
  const rig = await testRig(script([]));
  const { electron, started } = electronIn(rig.home.root);
  const run = (program, args, more = {}) =>
    execa(program, args, { cwd: rig.root, env: rig.env, extendEnv: false, ...more });
  const fromEditor = (...args) =>
    run(electron, [join(programs, 'cli.mjs'), ...args], { env: { ...rig.env, ELECTRON_RUN_AS_NODE: '1' } });

  const seen = join(rig.home.root, 'seen');
  const git = join(rig.home.root, 'spy', 'git');
  rig.write({
    '../spy/git': `#!/bin/sh\necho "[$ELECTRON_RUN_AS_NODE]" >> ${seen}\nPATH=${quote([rig.env.PATH])} exec git "$@"`,
  });
  await execa('chmod', ['+x', git]);
  rig.env.PATH = `${join(git, '..')}:${rig.env.PATH}`;

  expect(JSON.parse((await fromEditor('doctor', '--json')).stdout).ok).toBe(true);
  // This starts the watcher, which writes the two programs that terminals and hooks call.
  await fromEditor('sync', 'on');
  const status = await run(join(rig.places.bin, 'pair-watch'), ['status', '--json']);
  expect(JSON.parse(status.stdout).tasks).toEqual([]);
  await run(join(rig.places.bin, 'pair-watch-hook'), ['chat', 'claude', rig.root], { input: '{}' });

  expect(started()).toEqual(new Set(['cli.mjs', 'watcher.mjs', 'hook.mjs']));
  expect(new Set(readFileSync(seen, 'utf8').trim().split('\n'))).toEqual(new Set(['[]']));
});
