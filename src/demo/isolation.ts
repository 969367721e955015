import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { quote } from 'shell-quote';
import { parse, stringify } from 'smol-toml';
import type { Environment } from '../system/environment';

export interface IsolatedHome {
  /** Holds the home and has room for repositories. */
  root: string;
  home: string;
  /** Built from nothing: no login, setting or socket of the real user is in reach of it. */
  env: Environment;
  /** Records folder trust for both CLIs, in this home. */
  trust(folder: string): Promise<void>;
  remove(): Promise<void>;
}

export interface IsolationOptions {
  modelUrl: string;
  /** The value of PATH. */
  path: string;
  /** Keep it short, for socket paths, and outside /tmp, which the sandboxes hide. */
  parent?: string;
  /** The login shell. */
  shell?: string;
}

const MADE_UP_KEY = 'made-up-key-for-the-scripted-model';

/** A throwaway home in which both CLIs start with no question and talk only to the scripted model. */
export async function createIsolatedHome({
  modelUrl,
  path,
  parent = '/var/tmp',
  shell = '/bin/bash',
}: IsolationOptions): Promise<IsolatedHome> {
  const root = await realpath(await mkdtemp(join(parent, 'pw-')));
  const home = join(root, 'home');
  const claudeState = join(home, '.claude.json');
  const codexConfig = join(home, '.codex', 'config.toml');
  const env = {
    HOME: home,
    PATH: path,
    LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    SHELL: shell,
    TMPDIR: join(root, 'tmp'),
    XDG_RUNTIME_DIR: join(root, 'run'),
    TMUX_TMPDIR: join(root, 'run'),
    GIT_CONFIG_NOSYSTEM: '1',
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_AUTH_TOKEN: MADE_UP_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    npm_config_update_notifier: 'false',
  };
  for (const folder of [dirname(codexConfig), env.TMPDIR, env.XDG_RUNTIME_DIR]) {
    await mkdir(folder, { recursive: true, mode: 0o700 });
  }
  await writeFile(claudeState, JSON.stringify({ hasCompletedOnboarding: true }));
  await writeFile(codexConfig, stringify(codexSettings(modelUrl)));
  await writeFile(
    join(home, '.gitconfig'),
    '[user]\n\tname = Pair Watch Demo\n\temail = demo@example.invalid\n[init]\n\tdefaultBranch = main\n',
  );
  // Both CLIs run commands in a login shell, and the system's profile may reset PATH.
  await writeFile(join(home, '.profile'), `export PATH=${quote([path])}\n`);
  await writeFile(join(home, '.zprofile'), '. ~/.profile\n');
  // Without one, an interactive zsh opens its set-up menu.
  await writeFile(join(home, '.zshrc'), '');

  return {
    root,
    home,
    env,
    async trust(folder) {
      const project = await realpath(folder);
      const claude = JSON.parse(await readFile(claudeState, 'utf8'));
      claude.projects = { ...claude.projects, [project]: { hasTrustDialogAccepted: true } };
      await writeFile(claudeState, JSON.stringify(claude));
      const codex = parse(await readFile(codexConfig, 'utf8'));
      codex.projects = Object.assign({}, codex.projects, { [project]: { trust_level: 'trusted' } });
      await writeFile(codexConfig, stringify(codex));
    },
    remove: () => rm(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

function codexSettings(modelUrl: string): object {
  return {
    model_provider: 'scripted',
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    feedback: { enabled: false },
    // With plugins on, Codex fetches its catalogue at start-up.
    features: { plugins: false },
    model_providers: {
      scripted: {
        name: 'Scripted model',
        base_url: `${modelUrl}/v1`,
        wire_api: 'responses',
        experimental_bearer_token: MADE_UP_KEY,
        request_max_retries: 0,
        stream_max_retries: 0,
      },
    },
  };
}
