import type { CommandRun } from '../command';
import type { RunSettings, Site } from '../request';
import { Checkout, type CheckoutCommand } from './checkout';
import { takeSlot } from './pool';
import { type Recipe, recipeFor } from './recipe';

export interface BenchOptions {
  site: Site;
  run: RunSettings;
  base: string;
  signal?: AbortSignal;
  onStep?(step: string): void;
}

/** Runs commands on trees, one at a time. It takes a checkout from the pool only once it has something to run. */
export class Bench {
  private held?: Checkout;
  private readonly recipes = new Map<string, Promise<Recipe>>();

  constructor(readonly options: BenchOptions) {}

  recipe(tree: string): Promise<Recipe> {
    const recipe = this.recipes.get(tree) ?? recipeFor(this.options.site, this.options.run, tree);
    this.recipes.set(tree, recipe);
    return recipe;
  }

  async checkout(): Promise<Checkout> {
    const { site, run, signal, onStep } = this.options;
    const onWait = (): void => onStep?.('Waiting for other checks to finish');
    this.held ??= new Checkout(site, run, await takeSlot(site, run.concurrency, signal, onWait), onStep);
    return this.held;
  }

  async execute(tree: string, command: CheckoutCommand, step: string): Promise<CommandRun> {
    const content = { base: this.options.base, tree, recipe: await this.recipe(tree) };
    return (await this.checkout()).execute(content, command, step);
  }

  async release(): Promise<void> {
    const { held } = this;
    this.held = undefined;
    await held?.slot.release();
  }
}
