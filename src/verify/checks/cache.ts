import { cp, mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Bench } from '../checkout/bench';
import { digest } from '../checkout/recipe';
import type { CommandRun } from '../command';
import type { Site } from '../request';

/** Tools and services change in ways that no key can see. */
const LIFETIME_MS = 24 * 60 * 60 * 1000;

interface Entry {
  at: number;
  result: CommandRun;
}

/** In the state folder, where no seat or check can forge a pass. */
export function resultsFolder({ places }: Site): string {
  return join(places.state, 'check-results');
}

/** An earlier result of this command on this tree, with its log copied to `logFile`. */
export async function recall(
  bench: Bench,
  tree: string,
  command: string,
  logFile: string,
): Promise<CommandRun | undefined> {
  const path = await entryPath(bench, tree, command);
  try {
    const { at, result } = JSON.parse(await readFile(`${path}.json`, 'utf8')) as Entry;
    if (Date.now() - at > LIFETIME_MS) return undefined;
    await cp(`${path}.log`, logFile);
    return { ...result, logFile, cached: true };
  } catch {
    return undefined;
  }
}

export async function remember(bench: Bench, tree: string, result: CommandRun): Promise<void> {
  if (result.outcome === 'did-not-run' || !result.logFile) return;
  const path = await entryPath(bench, tree, result.command);
  await mkdir(resultsFolder(bench.options.site), { recursive: true, mode: 0o700 });
  await cp(result.logFile, `${path}.log`);
  await writeFileAtomic(`${path}.json`, JSON.stringify({ at: Date.now(), result } satisfies Entry), { fsync: false });
}

async function entryPath(bench: Bench, tree: string, command: string): Promise<string> {
  // The base is HEAD in the checkout, and a check may look only at what differs from it.
  const { site, run, base } = bench.options;
  const { stamp } = await bench.recipe(tree);
  return join(resultsFolder(site), digest([base, tree, command, stamp, run.grants, site.env.PATH]));
}
