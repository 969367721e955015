import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from '../../system/folders';
import { type CommandRun, type LoggedCommand, runLogged } from '../command';
import { checkCommandContext } from '../confinement';
import { ignoredFiles } from '../copied-files';
import { linkOwnDownloads } from '../packages/own-caches';
import type { RepoContext, RunSettings } from '../repo-context';
import { minimalEnvironment } from '../secrets';
import { copyIgnoredFiles, describeFailure } from '../setup';
import { type Filled, fillFolder, gitIn, restoreTracked, type TrackedFolder, untrackedEntries } from './files';
import { writeGitDirectory } from './git-directory';
import { hasNewFiles, type Inventory, readInventory, restoreInventory, writeInventory } from './inventory';
import type { Slot } from './pool';
import type { Recipe, Stage } from './recipe';

export interface Content {
  base: string;
  tree: string;
  recipe: Recipe;
}

export type CheckoutCommand = Omit<LoggedCommand, 'cwd' | 'env' | 'commandContext' | 'notes' | 'scratch' | 'signal'> & {
  /** For a command that a model wrote: it gets none of the person's grants, and cannot read the copied private files. */
  unprivileged?: boolean;
};

/** An install that wrote anywhere else has built something, perhaps from the sources. */
const PACKAGES =
  /(^|\/)(node_modules|\.?venv|vendor|\.bundle|[^/]+\.egg-info|__pycache__|\.husky\/_)\/$|(^|\/)\.(yarn\/|pnp\.)/;

/** The files of a held slot. */
export class Checkout {
  private readonly files: TrackedFolder;
  private readonly begunFile: string;
  private filled: Filled = { folders: [], empty: [] };
  /** The tracked files or the git directory may have been written to. */
  private touched = false;

  constructor(
    private readonly repo: RepoContext,
    private readonly run: RunSettings,
    readonly slot: Slot,
    private readonly onStep?: (step: string) => void,
    /** Is told set-up's command, and then its output. */
    private readonly onLine?: (line: string) => void,
  ) {
    this.files = { directory: slot.directory, index: join(slot.folder, 'index') };
    this.begunFile = join(slot.folder, 'setup-begun');
  }

  get wasSetUp(): boolean {
    return existsSync(this.inventoryFile(0));
  }

  /** Makes this what a fresh clone of the tree and its set-up would be. Returns why set-up failed, if it did. */
  async reset(content: Content, setupLog: string): Promise<CommandRun | undefined> {
    const { install, build } = content.recipe;
    const stages = build ? [install, build] : [install];
    const usable = await this.usableStages(content.tree, stages);
    const done = (await this.fill(content, usable.roots)) ? usable.count : 0;
    for (const [index, stage] of [...stages.entries()].slice(done)) {
      const failure = await this.runStage(content, stage, index, setupLog);
      if (failure) return failure;
    }
    await this.emptyTemp();
    return undefined;
  }

  /** A reset that stops after the installs. Returns what they left, unless they failed. */
  async install(content: Content): Promise<Inventory | undefined> {
    const recipe = { ...content.recipe, build: undefined };
    const failure = await this.reset({ ...content, recipe }, join(this.slot.folder, 'setup.log'));
    return failure ? undefined : readInventory(this.inventoryFile(0));
  }

  /** Runs a command beside what earlier ones made since the reset. The tracked files are always the tree's. */
  async execute(content: Content, command: CheckoutCommand): Promise<CommandRun> {
    const { folder, directory, tempDir } = this.slot;
    const marker = join(folder, 'started');
    await this.restore(content);
    await writeFile(marker, String(Date.now()));
    const result = await this.spawn(command, 'check');
    // Tests leave litter in the temp folder, and rows in a database. Other commands put them there for a purpose.
    const prepared = !result.tests && (this.run.teardown !== undefined || (await hasNewFiles(tempDir, marker)));
    return prepared || (await hasNewFiles(directory, marker)) ? { ...result, builds: true } : result;
  }

  /** Undoes a set-up that was begun here, finished or not. If teardown fails, the next set-up will say what is wrong. */
  async tearDown(): Promise<void> {
    const { teardown: command } = this.run;
    // A standalone audit knows no teardown, and leaves it to the next user of the slot.
    if (!command || !existsSync(this.begunFile)) return;
    await this.spawn({ command, logFile: join(this.slot.folder, 'teardown.log') }, 'setup');
    await rm(this.begunFile, { force: true });
  }

  private inventoryFile(stage: number): string {
    return join(this.slot.folder, `stage-${stage + 1}.json`);
  }

  /** How many stages need not run again, and what they made. It tears down before any other does. */
  private async usableStages(tree: string, stages: Stage[]): Promise<{ count: number; roots: string[] }> {
    // What needs a teardown, such as a database, lies outside the checkout, where a check's changes cannot be seen.
    const hasServices = this.run.teardown !== undefined && stages.length > 1;
    if (hasServices) await this.tearDown();
    for (let count = hasServices ? 1 : stages.length; count > 0; count--) {
      const file = this.inventoryFile(count - 1);
      await rm(this.inventoryFile(count), { force: true });
      const inventory = await readInventory(file);
      if (!inventory || inventory.stamp !== stages[count - 1]?.stamp || (inventory.tree ?? tree) !== tree) continue;
      if (await restoreInventory(file, this.slot.directory, inventory)) return { count, roots: inventory.roots };
    }
    await rm(this.inventoryFile(0), { force: true });
    await this.tearDown();
    return { count: 0, roots: [] };
  }

  private async runStage(
    content: Content,
    stage: Stage,
    index: number,
    logFile: string,
  ): Promise<CommandRun | undefined> {
    const { repo, slot } = this;
    const { command, stamp } = stage;
    const copied = index === 0 ? await copyIgnoredFiles(repo, this.run.copy, slot.directory) : [];
    // A copy may have replaced a file that this tree tracks.
    this.touched ||= copied.length > 0;
    const before = command ? await untrackedEntries(repo, this.filled) : [];
    await writeFile(this.begunFile, '');
    if (command) {
      this.onStep?.(`Setting up: ${command}`);
      this.onLine?.(command);
      await this.emptyTemp();
      if (index === 0) await linkOwnDownloads(repo, this.run, 'checks', slot.directory);
      const result = await this.spawn({ command, logFile, onLine: this.onLine }, 'setup');
      if (result.outcome !== 'pass') return setupFailure(result);
    }
    const entries = command || copied.length > 0 ? await untrackedEntries(repo, this.filled) : [];
    // The compiler's cache is no part of an install.
    const roots = entries.filter(
      (name) => index > 0 || !content.recipe.caches.some((kept) => kept.startsWith(`/${name}*`)),
    );
    const made = roots.filter((name) => !before.includes(name));
    const tree = command && made.some((name) => !PACKAGES.test(name)) ? content.tree : undefined;
    const installed = before.some((name) => PACKAGES.test(name)) ? undefined : made;
    await writeInventory(this.inventoryFile(index), slot.directory, { stamp, tree, roots, installed });
    return undefined;
  }

  /** Whatever state an earlier run left, an empty folder works. False if it came to that. */
  private async fill({ base, tree, recipe }: Content, names: string[]): Promise<boolean> {
    const { repo, files, slot } = this;
    const write = async (): Promise<void> => {
      this.filled = await fillFolder(repo, files, tree, { names, patterns: recipe.caches });
      await writeGitDirectory(repo, files, base);
      this.touched = false;
    };
    try {
      await write();
      return true;
    } catch {
      const records = (await readdir(slot.folder)).filter((name) => /^(index|stage-)/.test(name));
      await Promise.all([slot.directory, ...records.map((name) => join(slot.folder, name))].map(removeFolder));
      await write();
      return false;
    }
  }

  private async restore({ base, tree }: Content): Promise<void> {
    if (!this.touched) return;
    await restoreTracked(gitIn(this.repo, this.files), tree);
    await writeGitDirectory(this.repo, this.files, base);
  }

  private async emptyTemp(): Promise<void> {
    await removeFolder(this.slot.tempDir);
    await mkdir(this.slot.tempDir, { recursive: true, mode: 0o700 });
  }

  private async spawn(command: CheckoutCommand, purpose: 'setup' | 'check'): Promise<CommandRun> {
    const { repo } = this;
    const run = command.unprivileged ? { ...this.run, grants: [] } : this.run;
    const { directory, tempDir, id, signal } = this.slot;
    const commandContext = await checkCommandContext(repo, { worktree: directory, tempDir, id, run }, purpose);
    if (command.unprivileged) {
      const copies = (await ignoredFiles(repo, run.copy)).filter((name) => !name.includes('node_modules/'));
      commandContext.confinement.hidden.push(...copies.map((name) => join(directory, name)));
    }
    const env = minimalEnvironment(repo.env, purpose);
    const notes = this.filled.empty.map(
      (path) => `[The submodule ${path} is empty: the main checkout does not have its commit.]`,
    );
    this.touched = true;
    return runLogged(repo, { ...command, cwd: directory, env, commandContext, notes, signal });
  }
}

function setupFailure(result: CommandRun): CommandRun {
  const { command, obstacle, logFile, outputTail } = result;
  const message = describeFailure('Set-up', result);
  const hasOwnRemedy = obstacle?.kind === 'denied' || obstacle?.kind === 'no-sandbox';
  const cause = hasOwnRemedy ? { ...obstacle, message } : { kind: 'setup-failed' as const, message };
  return { command, outcome: 'did-not-run', durationMs: 0, logFile, outputTail, obstacle: cause };
}
