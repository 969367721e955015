import { existsSync } from 'node:fs';
import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Check } from '../../core/contract';
import type { CheckoutRunner } from '../checkout/checkout-runner';
import { digest } from '../checkout/recipe';
import type { CommandRun } from '../command';
import type { RepoContext } from '../repo-context';
import { minimalEnvironment } from '../secrets';

const HOUR_MS = 60 * 60 * 1000;
/** Tools and services change in ways that no key can see, and a person who meets a failure sets out to change them. */
const LIFETIME_MS = { pass: 24 * HOUR_MS, fail: HOUR_MS, 'did-not-run': 0 };

interface Entry {
  at: number;
  /** It is HEAD in the checkout, and a check may look only at what differs from it. */
  base: string;
  result: CommandRun;
}

/** In the state folder, where no seat or check can forge a pass. */
export function resultsFolder({ places }: RepoContext): string {
  return join(places.state, 'check-results');
}

/** An earlier result of this job on this tree, with its log copied to `logFile`. */
export async function recall(
  checkouts: CheckoutRunner,
  tree: string,
  job: Job,
  logFile: string,
  { anyBase = false } = {},
): Promise<CommandRun | undefined> {
  const path = await entryPath(checkouts, tree, job);
  try {
    const { at, base, result } = JSON.parse(await readFile(`${path}.json`, 'utf8')) as Entry;
    if (Date.now() - at > LIFETIME_MS[result.outcome] || (base !== checkouts.options.base && !anyBase))
      return undefined;
    await cp(`${path}.log`, logFile);
    return { ...result, logFile, cached: true };
  } catch {
    return undefined;
  }
}

export async function remember(checkouts: CheckoutRunner, tree: string, job: Job, result: CommandRun): Promise<void> {
  if (result.outcome === 'did-not-run' || !result.logFile) return;
  const { repo, base } = checkouts.options;
  const path = await entryPath(checkouts, tree, job);
  await mkdir(resultsFolder(repo), { recursive: true, mode: 0o700 });
  await cp(result.logFile, `${path}.log`);
  const entry: Entry = { at: Date.now(), base, result };
  await writeFileAtomic(`${path}.json`, JSON.stringify(entry), { fsync: false });
}

/** Whether the command has lately passed in this repository, and has not been stuck since. */
export function isKnownToWork(repo: RepoContext, command: string): boolean {
  return existsSync(worksFile(repo, command));
}

export async function noteWhetherItWorks(repo: RepoContext, command: string, works: boolean): Promise<void> {
  await mkdir(resultsFolder(repo), { recursive: true, mode: 0o700 });
  await (works ? writeFile(worksFile(repo, command), command) : rm(worksFile(repo, command), { force: true }));
}

function worksFile(repo: RepoContext, command: string): string {
  return join(resultsFolder(repo), `${digest(command)}.works`);
}

async function entryPath(checkouts: CheckoutRunner, tree: string, { check, builders }: Job): Promise<string> {
  const { repo, run } = checkouts.options;
  const { install, build } = await checkouts.recipe(tree);
  const commands = [...builders, check].map(({ command }) => command);
  const variables = Object.entries(minimalEnvironment(repo.env, 'check')).sort();
  return join(resultsFolder(repo), digest([tree, commands, install, build, run.grants, variables]));
}

/** A check, and the earlier ones that built something that it may need. */
export interface Job {
  check: Check;
  builders: Check[];
}
