import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { quote } from 'shell-quote';
import { requireCli } from '../agents/program';
import { type Cli, clis, cliTitles } from '../core/candidate';
import { PairWatchError } from '../core/errors';
import { preflight } from '../doctor';
import { type ClientOptions, connect, locate } from '../protocol/client';
import type { Input } from '../protocol/operations';
import { findCli } from '../system/cli-paths';
import { saveUserChoice } from '../system/configuration';
import type { Environment } from '../system/environment';
import { userPlaces } from '../system/places';
import { createIsolatedHome } from './isolation';
import { startScriptedModel } from './model';
import { createRepository, sampleGoal, sampleScript } from './sample';

export interface Demo {
  repository: string;
  /** Built from nothing. Connect to the repository's watcher with this. */
  env: Environment;
  start: Input<'start'>;
  /** Says what is real and what is scripted. */
  notice: string;
  /** Ends everything that the demo started and removes its folders. */
  close(): Promise<void>;
}

/** Needs no npm, so that the demo runs where the editor's Node is the only one. */
const CHECK = 'node --test';

/** A throwaway repository and home in which a real CLI plays the sample story. `env` serves only to find that CLI. */
export async function stageDemo({
  env: given,
  programs,
  cli: asked,
}: {
  env: Environment;
  programs: string;
  cli?: Cli;
}): Promise<Demo> {
  const cli = asked ?? clis.find((name) => findCli(name, given));
  if (!cli) {
    throw new PairWatchError(
      'prerequisite',
      'The demo runs a real CLI, and neither claude nor codex is on PATH.',
      'Install one, such as with npm install -g @anthropic-ai/claude-code. The demo needs no account.',
    );
  }
  const program = requireCli(cli, given);
  const path = program.env.PATH ?? '';
  const model = await startScriptedModel(sampleScript(CHECK));
  const home = await createIsolatedHome({ modelUrl: model.url, path });
  const repository = join(home.root, 'cart');
  const env = { ...home.env, PATH: [path, await nodeFolder(home.root)].join(delimiter) };
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= endEverything({ cwd: repository, env, programs }).finally(() =>
      Promise.all([model.close(), home.remove()]),
    );
    return closing;
  };
  try {
    await writeFile(join(home.home, '.profile'), `export PATH=${quote([env.PATH])}\n`);
    await createRepository(repository, env);
    await home.trust(repository);
    saveUserChoice(userPlaces(env), [`${cli}Path`], program.path);
    const { sandbox } = await preflight({ env, candidates: [{ cli }] });
    if (!sandbox.usable) saveUserChoice(userPlaces(env), ['confinement'], 'off');
    const notice = [
      `The model is scripted: no account or network is used. ${cliTitles[cli]}, tmux, git, the tests and the watcher are real, in a throwaway repository and home.`,
      ...(sandbox.usable ? [] : ["No sandbox can start here, so the script's fixed commands run unconfined."]),
    ];
    return {
      repository,
      env,
      start: { goal: sampleGoal, implementer: cli, reviewer: cli, checks: [CHECK] },
      notice: notice.join(' '),
      close,
    };
  } catch (error) {
    await close().catch(() => {});
    throw error;
  }
}

/** Retires every task of a throwaway repository and ends its watcher. */
export async function endEverything(options: ClientOptions): Promise<void> {
  const address = await locate(options);
  if (!address.used) return;
  const client = await connect(options, address);
  try {
    const { tasks } = await client.call('status', {});
    await Promise.all(tasks.map(({ id }) => client.call('retire', { task: id })));
  } finally {
    process.kill(client.pid);
    await client.closed;
  }
}

async function nodeFolder(root: string): Promise<string> {
  const folder = join(root, 'bin');
  await mkdir(folder);
  await writeFile(join(folder, 'node'), `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${quote([process.execPath])} "$@"\n`, {
    mode: 0o755,
  });
  return folder;
}
