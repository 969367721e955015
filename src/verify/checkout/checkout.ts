import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { removeFolder } from '../../system/folders';
import { type CommandRun, type LoggedCommand, runLogged } from '../command';
import { checkSurroundings } from '../confinement';
import { rawPath } from '../private-index';
import type { RunSettings, Site } from '../request';
import { minimalEnvironment } from '../secrets';
import { copyIgnoredFiles, describeFailure } from '../setup';
import {
  fillFolder,
  fillSubmodules,
  gitIn,
  isStray,
  type Leftovers,
  restoreTracked,
  type TrackedFolder,
  untrackedEntries,
} from './files';
import { writeGitDirectory } from './git-directory';
import type { Slot } from './pool';
import type { Recipe } from './recipe';

export interface Content {
  base: string;
  tree: string;
  recipe: Recipe;
}

export type CheckoutCommand = Pick<LoggedCommand, 'command' | 'script' | 'logFile' | 'timeoutSeconds'>;

interface SetupRecord {
  stamp: string;
  /** What was copied in or made by set-up. It lasts as long as the stamp, whether the tree ignores it or not. */
  made: string[];
}

/** Set-up's, even where a check made the folder first. */
const PACKAGES = /(^|\/)(node_modules|\.?venv)\/$/;

/** The files of a held slot. Every command starts on exactly the tracked files of the tree that it is run for. */
export class Checkout {
  readonly files: TrackedFolder;
  private readonly recordFile: string;
  private readonly begunFile: string;
  private loaded?: { tree: string; failure?: CommandRun };
  private touched = false;
  private notes: string[] = [];

  constructor(
    private readonly site: Site,
    private readonly run: RunSettings,
    readonly slot: Slot,
    private readonly onStep?: (step: string) => void,
  ) {
    this.files = { directory: slot.directory, index: join(slot.folder, 'index') };
    this.recordFile = join(slot.folder, 'setup.json');
    this.begunFile = join(slot.folder, 'setup-begun');
  }

  get wasSetUp(): boolean {
    return existsSync(this.recordFile);
  }

  /** If set-up fails, the command did not run. */
  async execute(content: Content, command: CheckoutCommand, step: string): Promise<CommandRun> {
    const failure = await this.load(content, command.logFile.replace(/(\.log)?$/, '-setup.log'));
    if (failure) return { ...failure, command: command.command };
    this.onStep?.(step);
    // A file that a hook makes and does not stage will not be committed, so no check may find it.
    if (command.script) this.loaded = undefined;
    return this.spawn(command, 'check');
  }

  /** Returns why set-up failed, if it did. */
  async load(content: Content, setupLog: string): Promise<CommandRun | undefined> {
    if (this.loaded?.tree !== content.tree) {
      this.loaded = undefined;
      this.loaded = { tree: content.tree, failure: await this.prepare(content, setupLog) };
    }
    if (this.touched && !this.loaded.failure) {
      await restoreTracked(gitIn(this.site, this.files), content.tree);
      await writeGitDirectory(this.site, this.files, content.base);
      this.touched = false;
    }
    return this.loaded.failure;
  }

  /** Undoes a set-up that was begun here, finished or not. If teardown fails, the next set-up will say what is wrong. */
  async tearDown(): Promise<void> {
    const { teardown: command } = this.run;
    await rm(this.recordFile, { force: true });
    // A standalone audit knows no teardown, and leaves it to the next user of the slot.
    if (!command || !existsSync(this.begunFile)) return;
    await this.spawn({ command, logFile: join(this.slot.folder, 'teardown.log') }, 'setup');
    await rm(this.begunFile, { force: true });
  }

  private async prepare(content: Content, logFile: string): Promise<CommandRun | undefined> {
    const { setup, stamp } = content.recipe;
    const record = await readFile(this.recordFile, 'utf8').then(
      (text) => JSON.parse(text) as SetupRecord,
      () => undefined,
    );
    if (record?.stamp === stamp) {
      await this.fill(content, { keep: record.made });
      await this.copyIgnored();
      if (this.wasSetUp && record.made.every((name) => existsSync(rawPath(this.slot.directory, name))))
        return undefined;
    }

    await this.tearDown();
    // A package that an earlier set-up installed would hide that this tree does not ask for it.
    await this.fill(content, { isOutdated: (name) => PACKAGES.test(name) || (record?.made.includes(name) ?? true) });
    const context = gitIn(this.site, this.files);
    const earlier = new Set(await untrackedEntries(context));
    await this.copyIgnored();
    await writeFile(this.begunFile, '');
    if (setup) {
      this.onStep?.(`Setting up: ${setup}`);
      const result = await this.spawn({ command: setup, logFile }, 'setup');
      if (result.outcome !== 'pass') return setupFailure(result);
    }
    // Only ignored files were left, so a folder that now holds others is set-up's too.
    for (const name of await untrackedEntries(context, '--exclude-standard', '--no-empty-directory'))
      earlier.delete(name);
    const made = (await untrackedEntries(context)).filter((name) => !earlier.has(name) && !isStray(name));
    await writeFileAtomic(this.recordFile, JSON.stringify({ stamp, made } satisfies SetupRecord));
    return undefined;
  }

  /** Whatever state an earlier run left, an empty folder works. If it does not, that error is the one to show. */
  private async fill(content: Content, leftovers: Leftovers): Promise<void> {
    const { folder, directory, tempDir } = this.slot;
    await removeFolder(tempDir);
    await mkdir(tempDir, { recursive: true, mode: 0o700 });
    await this.writeFiles(content, leftovers).catch(async () => {
      const indexes = (await readdir(folder)).filter((name) => name.startsWith('index'));
      await Promise.all([this.recordFile, directory, ...indexes.map((name) => join(folder, name))].map(removeFolder));
      await this.writeFiles(content, {});
    });
  }

  private async writeFiles({ base, tree }: Content, leftovers: Leftovers): Promise<void> {
    const { site, files } = this;
    await fillFolder(site, files, tree, leftovers);
    const [empty] = await Promise.all([fillSubmodules(site, files, tree), writeGitDirectory(site, files, base)]);
    this.notes = empty.map((path) => `[The submodule ${path} is empty: the main checkout does not have its commit.]`);
  }

  private async copyIgnored(): Promise<void> {
    // A copy may have replaced a file that this tree tracks.
    this.touched = (await copyIgnoredFiles(this.site, this.run.copy, this.slot.directory)).length > 0;
  }

  private async spawn(command: CheckoutCommand, purpose: 'setup' | 'check'): Promise<CommandRun> {
    const { site, run, notes } = this;
    const { directory, tempDir, id, signal } = this.slot;
    const surroundings = await checkSurroundings(site, { worktree: directory, tempDir, id, run });
    const env = minimalEnvironment(site.env, purpose);
    this.touched = true;
    return runLogged(site, { ...command, cwd: directory, env, surroundings, notes, signal });
  }
}

function setupFailure(result: CommandRun): CommandRun {
  const { command, obstacle, logFile, outputTail } = result;
  const message = describeFailure('Set-up', result);
  const hasOwnRemedy = obstacle?.kind === 'denied' || obstacle?.kind === 'no-sandbox';
  const cause = hasOwnRemedy ? { ...obstacle, message } : { kind: 'setup-failed' as const, message };
  return { command, outcome: 'did-not-run', durationMs: 0, logFile, outputTail, obstacle: cause };
}
