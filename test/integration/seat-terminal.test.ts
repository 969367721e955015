import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Attachment } from '../../src/extension/terminals/attachment';
import { findFileLinks } from '../../src/extension/terminals/links';
import { captureScreen, endSession, startPane } from '../../src/system/tmux';
import { testRepository } from '../support/repository';

const QUERY = '\x1b[5n';

async function paneRunning(script: string) {
  const { folder, root, env } = testRepository();
  const address = { socket: join(folder, 'tmux.sock'), session: 'seat' };
  const pane = await startPane({ ...address, argv: ['/bin/sh', '-c', script], cwd: root, env, privateDir: folder });
  onTestFinished(() => endSession(address.socket, address.session));
  const attach = (session = 'seat') => {
    const display = { text: '', scrollback: 1000, write: (text: string) => (display.text += text) };
    return { display, attachment: new Attachment({ ...address, session }, env, display, { columns: 80, rows: 24 }) };
  };
  const screen = () => captureScreen(address.socket, pane);
  return { attach, screen, address, received: () => readFileSync(join(root, 'received'), 'utf8') };
}

test('a late attachment gets the history, and its keys and pastes arrive in order', async () => {
  const pane = await paneRunning(
    String.raw`seq 400; stty raw -echo; printf '\033[?2004h\033[31mé ready'; exec cat >received`,
  );
  await expect.poll(pane.screen).toContain('é ready');
  const { display, attachment } = pane.attach();
  await expect.poll(() => display.text).toContain('\x1b[31mé ready');
  expect(display.text.match(/\d+(?=.7)/g)).toEqual(Array.from({ length: 400 }, (_, index) => String(index + 1)));

  const long = '"; kill-server; $HOME #{pid} ~ 語\r'.repeat(3000);
  attachment.input('a;é\x1b\r');
  attachment.input(`\x1b[200~${long}\x1b[201~rest\x1b[201~`);
  attachment.input('z');
  await expect.poll(pane.received).toBe(`a;é\x1b\r\x1b[200~${long}[201~rest\x1b[201~z`);

  attachment.close();
  expect(await attachment.ended).toBe(true);
  expect(await pane.screen()).toContain('é ready');
  expect(await pane.attach('sea').attachment.ended).toBe(false);
});

test('a display that stops drawing never holds up the seat, and then skips to the present', async () => {
  const pane = await paneRunning('echo ready; read go; seq 300000; echo finished; read go; echo again; read go');
  const { display, attachment } = pane.attach();
  await expect.poll(() => display.text).toContain('ready');
  attachment.input('\r');
  await expect.poll(pane.screen).toContain('finished');
  await expect.poll(() => display.text.split(QUERY).length).toBe(9);
  expect(display.text).not.toContain('finished');

  for (const _ of display.text.split(QUERY).slice(1)) attachment.input('\x1b[0n');
  await expect.poll(() => display.text).toMatch(/299500.*300000.*finished/s);
  attachment.input('\r');
  await expect.poll(() => display.text).toContain('again');
});

test('links name the files of the worktree, with their place', async () => {
  const { root } = testRepository({ 'src/a.js': '', 'app/[id]/é.tsx': '', Makefile: '' });
  const line = 'Update(src/a.js:12:3), b/src/a.js. app/[id]/é.tsx(4,5) gone.js:1 src "Makefile"';
  const links = await findFileLinks(line, root);
  expect(links.map((link) => [line.substr(link.startIndex, link.length), link.file, link.line, link.column])).toEqual([
    ['src/a.js:12:3', join(root, 'src/a.js'), 12, 3],
    ['b/src/a.js', join(root, 'src/a.js'), 1, 1],
    ['app/[id]/é.tsx(4,5)', join(root, 'app/[id]/é.tsx'), 4, 5],
    ['Makefile', join(root, 'Makefile'), 1, 1],
  ]);
});
