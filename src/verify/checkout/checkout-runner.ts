import { isDeepStrictEqual } from 'node:util';
import type { Check } from '../../core/contract';
import type { CommandRun } from '../command';
import type { RepoContext, RunSettings } from '../repo-context';
import { Checkout, type CheckoutCommand } from './checkout';
import { takeSlot, takeSpareSlot } from './pool';
import { type Recipe, recipeFor } from './recipe';

export interface CheckoutRunnerOptions {
  repo: RepoContext;
  run: RunSettings;
  base: string;
  signal?: AbortSignal;
  /** Runs only while no check does. When one wants to, what is running throws `GaveWay`. */
  spare?: boolean;
  onStep?(step: string): void;
}

/**
 * The one way to run a command on a tree. Each run sees a fresh checkout, its set-up, and the output of the builders
 * that it names. A checkout is taken from the pool only once there is something to run.
 */
export class CheckoutRunner {
  private held?: Checkout;
  /** What has run since the checkout was last reset, and which of those left something behind. */
  private history?: { tree: string; ran: string[]; built: string[] };
  private readonly failedSetups = new Map<string, CommandRun>();
  private readonly recipes = new Map<string, Promise<Recipe>>();

  constructor(readonly options: CheckoutRunnerOptions) {}

  recipe(tree: string): Promise<Recipe> {
    const recipe = this.recipes.get(tree) ?? recipeFor(this.options.repo, this.options.run, tree);
    this.recipes.set(tree, recipe);
    return recipe;
  }

  async checkout(): Promise<Checkout> {
    const { repo, run, signal, spare, onStep } = this.options;
    const onWait = (): void => onStep?.('Waiting for other checks to finish');
    this.held ??= new Checkout(
      repo,
      run,
      await (spare ? takeSpareSlot : takeSlot)(repo, run.concurrency, signal, onWait),
      onStep,
    );
    return this.held;
  }

  /** If set-up fails, the command did not run. If a builder fails other than in tests, that is its result. */
  async execute(tree: string, command: CheckoutCommand, step: string, builders: Check[] = []): Promise<CommandRun> {
    const { logFile } = command;
    const content = { base: this.options.base, tree, recipe: await this.recipe(tree) };
    const checkout = await this.checkout();
    const run = async (each: CheckoutCommand): Promise<CommandRun> => {
      this.options.onStep?.(step);
      const result = await checkout.execute(content, each);
      this.history?.ran.push(each.command);
      if (result.builds) this.history?.built.push(each.command);
      return { ...result, command: command.command };
    };
    if (this.followsOn(tree, command, builders)) return run(command);

    this.history = undefined;
    const setupLog = logFile.replace(/(\.log)?$/, '-setup.log');
    const failure = this.failedSetups.get(tree) ?? (await checkout.reset(content, setupLog));
    if (failure) {
      this.failedSetups.set(tree, failure);
      return { ...failure, command: command.command };
    }
    this.history = { tree, ran: [], built: [] };
    for (const builder of builders) {
      const result = await run({ ...builder, logFile });
      if (result.outcome !== 'pass' && !result.tests) return result;
    }
    return run(command);
  }

  async release(): Promise<void> {
    const { held } = this;
    this.held = undefined;
    this.history = undefined;
    await held?.slot.release();
  }

  /** The checkout holds just what these builders left, so they need not run again. */
  private followsOn(tree: string, { command }: CheckoutCommand, builders: Check[]): boolean {
    const { history } = this;
    if (history?.tree !== tree || builders.length === 0 || history.ran.includes(command)) return false;
    return isDeepStrictEqual(
      history.built,
      builders.map((builder) => builder.command),
    );
  }
}
