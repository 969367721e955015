import fc from 'fast-check';
import { expect, test } from 'vitest';
import { oddities } from '../support/sequences/repository';
import { sequences, steps } from '../support/sequences/steps';
import { World } from '../support/sequences/world';

const COUNT = Number(process.env.PAIR_WATCH_SEQUENCES ?? 4);
const SEED = Number(process.env.PAIR_WATCH_SEED ?? 1);
/** Sequences follow one another in a repository, so each meets what the earlier ones left behind. */
const PER_REPOSITORY = Math.min(COUNT, 20);

const seeds = Array.from({ length: Math.ceil(COUNT / PER_REPOSITORY) }, (_, index) => SEED + index);

test.for(seeds)(
  `seed %i: after each of ${PER_REPOSITORY} random sequences, every pass holds in a fresh clone and no file is lost`,
  { timeout: 1_800_000 },
  async (seed) => {
    const plans = fc.tuple(oddities, fc.array(sequences, { minLength: PER_REPOSITORY, maxLength: PER_REPOSITORY }));
    const [[kind, plan]] = fc.sample(plans, { seed, numRuns: 1, unbiased: true });
    const world = new World(kind);
    const done = [JSON.stringify(kind)];
    try {
      await world.open();
      for (const step of plan.flat()) {
        done.push(JSON.stringify(step));
        await steps[step.step](world, step);
        world.check();
        // One fault does not hide the next.
        for (const fault of world.faults.splice(0)) {
          expect.soft(fault, `Seed ${seed}, step ${done.length - 1}`).toBeUndefined();
          console.log([`${fault}, after ${step.step}`, ...done, world.story()].join('\n'));
        }
      }
      console.log(`Seed ${seed}: ${JSON.stringify({ steps: done.length - 1, ...world.counts })}`);
    } catch (cause) {
      throw new Error(`Seed ${seed} stopped after\n${done.join('\n')}\n${world.story()}`, { cause });
    } finally {
      await world.close();
    }
  },
);
