import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from '../../system/git';
import { ignoredFiles } from '../copied-files';
import { detectProject } from '../detect';
import { repositoryGit } from '../private-index';
import type { RunSettings, Site } from '../request';

/** How a checkout of one tree is made ready. */
export interface Recipe {
  setup?: string;
  /** Changes whenever set-up must run again. */
  stamp: string;
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/** Detection may read the candidate: it only chooses among commands of ours, and they run confined. */
export async function recipeFor(site: Site, run: RunSettings, tree: string): Promise<Recipe> {
  const context = repositoryGit(site);
  const [project, copied] = await Promise.all([detectProject(context, tree), copiedVersions(site, run)]);
  const setup = (run.setup ?? project.setup) || undefined;
  const named = (setup?.match(/[\w./-]+/g) ?? []).filter((word) => !word.includes('..'));
  const inputs = [...project.manifests, ...named].map((path) => `${tree}:${path}\n`).join('');
  const found = await git(context, ['cat-file', '--batch-check=%(objecttype) %(objectname)'], { input: inputs });
  const versions = found.split('\n').filter((line) => line.startsWith('blob '));
  return { setup, stamp: digest([setup, versions, copied, run.env, run.confinement]) };
}

async function copiedVersions(site: Site, run: RunSettings): Promise<unknown[]> {
  const version = async (name: string): Promise<unknown> => {
    const stats = await stat(join(site.repository.root, name)).catch(() => undefined);
    return [name, stats?.size, stats?.mtimeMs];
  };
  return Promise.all((await ignoredFiles(site, run.copy)).map(version));
}
