import { chmodSync, mkdirSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { confinementSettings } from '../../src/agents/claude/confinement';
import { seatPermissions } from '../../src/agents/codex/permissions';
import { mountsFor } from '../../src/system/sandbox/mounts';
import { seatbelt } from '../../src/system/sandbox/seatbelt';
import { sharedTempFolders } from '../../src/system/sandbox/shared-temp';
import { checkCommandContext, seatCommandContext } from '../../src/verify/confinement';
import { writeFiles } from '../support/repository';
import { runSettings, testBench } from '../support/verification';

// These hold what is generated for macOS. They cannot show what macOS makes of it.
function onMac() {
  const bench = testBench();
  const { folder, env, home, repo, worktree } = bench;
  writeFiles(folder, { 'bin/getconf': `#!/bin/sh\necho ${folder}/$1/` });
  writeFiles(home, { 'Library/Keychains/login': '', 'Library/Caches/ms-playwright/chromium': '' });
  chmodSync(join(folder, 'bin/getconf'), 0o755);
  env.PATH = [join(folder, 'bin'), env.PATH].join(delimiter);
  const own = ['DARWIN_USER_TEMP_DIR', 'DARWIN_USER_CACHE_DIR'].map((name) => join(folder, name));
  for (const path of own) mkdirSync(path);
  const systemTemp = [realpathSync('/tmp'), ...own];
  const place = { worktree, tempDir: join(repo.places.temp, 'one'), id: 'one', run: runSettings() };
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: platform }));
  return { ...bench, place, systemTemp };
}

test("a check writes the system's temp folders but reaches no socket there, and can run ps", async () => {
  const { repo, home, root, place, systemTemp } = onMac();
  const checkout = join(repo.places.checkouts, '1');
  mkdirSync(checkout, { recursive: true });
  const { confinement, commandEnv } = await checkCommandContext(repo, { ...place, worktree: checkout }, 'check');
  const [, , profile, ...parameters] = seatbelt(await mountsFor(confinement, []), sharedTempFolders(repo.env));
  /** The last rule wins. */
  const verdict = (operation: string, path: string) =>
    [...profile.matchAll(/\((allow|deny) (\S+) (?:\(remote unix-socket )?\(subpath \(param "(\w+)"/g)].findLast(
      ([, , each, name]) =>
        each === operation &&
        parameters.some((p) => p.startsWith(`${name}=`) && `${path}/`.startsWith(`${p.slice(name.length + 1)}/`)),
    )?.[1];

  for (const folder of systemTemp)
    expect([verdict('file-write*', folder), verdict('network-outbound', folder)]).toEqual(['allow', 'deny']);
  expect(verdict('network-outbound', place.tempDir)).toBe('allow');
  for (const path of [join(home, 'Library/Keychains'), root, `${systemTemp[0]}/tmux-${process.getuid()}`])
    expect(verdict('file-read-data', path)).toBe('deny');
  expect(verdict('file-read-data', join(root, '.git/objects'))).toBe('allow');
  expect(profile).toContain('(allow process-exec (literal "/bin/ps") (with no-sandbox))');
  expect(commandEnv.PLAYWRIGHT_BROWSERS_PATH).toBe(join(home, 'Library/Caches/ms-playwright'));
});

test('both CLIs are told to open only the sockets of the seat and those granted', async () => {
  const { repo, worktree, place, systemTemp } = onMac();
  const run = runSettings({ grants: [{ kind: 'socket', path: '/var/run/db.sock' }] });
  const { confinement } = await seatCommandContext(repo, { ...place, run });
  const { state } = repo.places;
  const spec = {
    ...repo,
    ...place,
    confinement,
    privateDir: state,
    socketDir: state,
    endpoint: { port: 1, token: 't' },
  };
  const open = [worktree, place.tempDir, '/var/run/db.sock'];

  const { network, filesystem } = confinementSettings(spec).sandbox;
  expect(network).toMatchObject({ allowUnixSockets: open, allowMachLookup: ['com.apple.trustd.agent'] });
  expect(network).not.toHaveProperty('allowAllUnixSockets');
  expect(filesystem.allowWrite).toEqual(expect.arrayContaining(systemTemp));

  const codex = seatPermissions(spec);
  expect(codex['features.network_proxy']).toBe(true);
  expect(Object.keys(codex[`permissions.${codex.default_permissions}`].network.unix_sockets)).toEqual(open);
});
