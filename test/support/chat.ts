import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, onTestFinished } from 'vitest';
import type { Step } from '../../src/demo/model';
import { endProcessTree } from '../../src/system/processes';
import type { Rig } from './rig';

/** A call to one of the plugin's tools, under the name that each CLI gives its server. */
export const chatTool = (cli: string, tool: string, input: object = {}): Step => ({
  tool,
  input,
  server: cli === 'claude' ? 'plugin_pair-watch_pair_watch' : 'pair_watch',
});

/** With plugins on, Codex fetches its catalogue. As its proxy, the scripted model's server turns that away. */
export function allowPlugins(rig: Rig) {
  const config = join(rig.home.home, '.codex/config.toml');
  writeFileSync(config, readFileSync(config, 'utf8').replace('plugins = false', 'remote_plugin = false'));
  const proxy = rig.model.url;
  Object.assign(rig.env, { https_proxy: proxy, HTTPS_PROXY: proxy, no_proxy: '127.0.0.1', NO_PROXY: '127.0.0.1' });
}

export function installPlugin(rig: Rig, ...flags: string[]) {
  allowPlugins(rig);
  return rig.json('install', '--yes', ...flags);
}

/** One turn of a chat with no terminal. */
export function runChat(rig: Rig, cli: string, prompt: string, ...flags: string[]) {
  const args = cli === 'claude' ? ['-p', '--permission-mode', 'acceptEdits'] : ['exec', '-s', 'workspace-write'];
  return execa(cli, [...args, ...flags], { cwd: rig.root, env: rig.env, extendEnv: false, input: prompt });
}

const ARGUMENTS = {
  claude: ['--permission-mode', 'acceptEdits'],
  codex: ['--no-daemon', '--no-alt-screen', '-s', 'workspace-write', '-a', 'never'],
};
let opened = 0;

/** A chat as a person opens it, in a tmux server of the test's own. */
export async function openChat(rig: Rig, cli: string, ...flags: string[]) {
  const chat = openTerminal(rig, [cli, ...ARGUMENTS[cli], ...flags]);
  await expect.poll(chat.screen).toMatch(cli === 'claude' ? /accept edits on/ : /GPT-|gpt-/);
  return chat;
}

export function openTerminal(rig: Rig, argv: string[]) {
  const socket = join(rig.home.root, `chat-${++opened}.sock`);
  const tmux = (...args: string[]) =>
    execaSync('tmux', ['-S', socket, '-f', '/dev/null', ...args], { env: rig.env, extendEnv: false, reject: false })
      .stdout;
  const pid = Number(tmux('new-session', '-dP', '-F', '#{pid}', '-x', '200', '-y', '60', '-c', rig.root, ...argv));
  const screen = () => tmux('capture-pane', '-p', '-J', '-S', '-200');
  let closing: Promise<void>;
  const close = () => {
    closing ??= endProcessTree(pid);
    return closing;
  };
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.log(screen());
    await close();
  });
  return {
    screen,
    close,
    /** Enter waits for the text, or it would count as part of a paste. */
    async type(text: string) {
      const before = screen().split(text).length;
      tmux('send-keys', '-l', '--', text);
      await expect.poll(() => screen().split(text).length).toBeGreaterThan(before);
      await new Promise((done) => setTimeout(done, 300));
      tmux('send-keys', 'Enter');
    },
  };
}
