import { readFileSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { execaSync } from 'execa';
import { type Cli, clis, cliTitles } from '../../../src/core/candidate';
import { writeFiles } from '../../../test/support/repository';
import { now, poll, type Row, repeat } from '../figures';
import { sourceFiles } from '../inputs/repository';
import { peerProgram } from '../peers';
import { atRest } from '../processes';
import { openRig, turnEnds } from '../stage';

export const peerFigures = {
  status: (cli: Cli): string => `ccmanager: end of turn → status, ${cliTitles[cli]}`,
  cpu: 'ccmanager: idle CPU, 10 sessions',
  memory: 'ccmanager: memory, 10 sessions',
  menu: 'ccmanager: start → menu',
};

const SESSIONS = 10;

/** Its real terminal UI, with its default settings, and the same CLIs and model as our seats. */
export const ccmanager: Row = async (tell) => {
  const program = await peerProgram('ccmanager');
  const rig = await openRig(sourceFiles(500));
  const { root, home, env } = rig;
  const tmux = (...args: string[]): string =>
    execaSync('tmux', ['-S', join(home.root, 'peer.sock'), ...args], { cwd: root, env, extendEnv: false }).stdout;
  const screen = (): string => tmux('capture-pane', '-p', '-t', 'peer');
  const press = (...keys: string[]): string => tmux('send-keys', '-t', 'peer', ...keys);
  const output = join(home.root, 'output');

  /** Resolves with the time at which it next printed a match. */
  const printed = (pattern: RegExp): Promise<number> =>
    new Promise((resolve) => {
      const from = readFileSync(output).length;
      const watcher = watch(output, { signal: AbortSignal.timeout(60_000) }, () => {
        const at = now();
        if (!pattern.test(stripVTControlCharacters(readFileSync(output).toString('utf8', from)))) return;
        resolve(at);
        watcher.close();
      }).once('close', () => resolve(Number.NaN));
    });

  try {
    // Each session starts on a prompt, whose reply is held back until its turn is timed.
    const releases: Record<Cli, Map<string, () => void>> = { claude: new Map(), codex: new Map() };
    const presets = await repeat(SESSIONS, async (index) => {
      const cli = clis[index % 2];
      const branch = `work${index}`;
      rig.git('worktree', 'add', '-q', '-b', branch, join(home.root, branch));
      await home.trust(join(home.root, branch));
      const held = new Promise<void>((release) => releases[cli].set(branch, release));
      const args = [rig.messageFor([() => held.then(() => ({ say: 'Done.' }))])];
      return { id: branch, name: branch, command: cli, args, detectionStrategy: cli };
    });
    const commandPresets = { presets, defaultPresetId: 'work0', selectPresetOnStart: true };
    writeFiles(home.home, { '.config/ccmanager/config.json': JSON.stringify({ commandPresets }) });
    writeFileSync(output, '');
    tmux('new-session', '-d', '-s', 'peer', '-x', '160', '-y', '50', 'cat');
    const menus = await repeat(5, async () => {
      tmux('respawn-pane', '-k', '-t', 'peer', 'cat');
      tmux('pipe-pane', '-t', 'peer', `cat >> ${output}`);
      const [shown, start] = [printed(/work9/), now()];
      tmux('respawn-pane', '-k', '-t', 'peer', program);
      return (await shown) - start;
    });
    tell({ what: peerFigures.menu, samples: menus });

    const choose = async (label: string): Promise<void> => {
      const selected = (): string => /^\s*❯.*/m.exec(screen())?.[0];
      for (let row = await poll(selected); !row.includes(label); row = await poll(selected)) {
        press('Down');
        // A second key before the first is drawn would pass the row.
        await poll(() => selected() && selected() !== row);
      }
      press('Enter');
    };
    for (const [index, { id }] of presets.entries()) {
      await choose(id);
      await poll(() => /preset/i.test(screen()));
      await choose(id);
      await poll(() => rig.model.requests.some(({ message }) => message.includes(`play ${index}`)));
      press('C-e');
      await poll(() => new RegExp(`${id}.*Busy`).test(screen()));
    }
    for (const cli of clis) {
      const delays: number[] = [];
      for (const [branch, release] of releases[cli]) {
        const [idle, repliedAt] = [printed(new RegExp(`${branch}.*Idle`)), now()];
        release();
        const idleAt = await idle;
        delays.push(idleAt - (await poll(() => turnEnds(home.home, cli).find((end) => end >= repliedAt))));
      }
      tell({ what: peerFigures.status(cli), samples: delays });
    }
    const { cpu, memory } = await atRest([Number(tmux('display-message', '-p', '-t', 'peer', '#{pane_pid}'))]);
    tell({ what: peerFigures.cpu, samples: cpu, unit: '%' });
    tell({ what: peerFigures.memory, samples: memory, unit: 'MB' });
  } catch (error) {
    throw new Error(`ccmanager shows:\n${screen()}`, { cause: error });
  } finally {
    tmux('kill-server');
    await sleep(1000);
    await rig.close();
  }
};
