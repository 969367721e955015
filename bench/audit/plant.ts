import { execa } from 'execa';
import { isTestPath } from '../../src/audit/code/file-kinds';
import type { Case } from './cases';

const SOURCE = /\.([cm]?[jt]s|py|go|rs)$/;
const [FEWEST_LINES, MOST_LINES] = [250, 900];
/** Unchanged files that come along, so that a reader finds what the changed ones import. */
const MOST_NEIGHBOURS = 100;

export interface RealCommit {
  clone: string;
  id: string;
  subject: string;
  paths: string[];
}

/** The commits of a clone that change several hundred lines of source, newest first. */
export async function largeCommits(clone: string): Promise<RealCommit[]> {
  const flags = ['--no-merges', '--min-parents=1', '--no-renames', '--numstat', '--max-count=1000'];
  const log = await git(clone, 'log', ...flags, '--format=%x00%H %s');
  const commits = log.split('\0').flatMap((entry) => {
    const [title = '', ...rows] = entry.trim().split('\n');
    const files = rows.map((row) => row.split('\t')).filter(([, , path = '']) => isSource(path));
    const lines = files.reduce((sum, [added, removed]) => sum + Number(added) + Number(removed), 0);
    const [id = '', ...words] = title.split(' ');
    const paths = files.map(([, , path = '']) => path);
    return lines >= FEWEST_LINES && lines <= MOST_LINES ? { clone, id, subject: words.join(' '), paths } : [];
  });
  if (commits.length === 0) throw new Error(`No commit of ${clone} changes ${FEWEST_LINES} to ${MOST_LINES} lines.`);
  return commits;
}

/** The case, with a real commit's source changes beside its own. The goal asks for them and the report names them. */
export async function plant(given: Case, { clone, id, subject, paths }: RealCommit): Promise<Case> {
  const isFree = (path: string): boolean => !(path in given.base || path in given.change);
  const list = async (revision: string): Promise<string[]> =>
    (await git(clone, 'ls-tree', '-r', '-z', '--name-only', revision)).split('\0').filter(isSource).filter(isFree);
  const [before, after] = [await list(`${id}^`), await list(id)];
  const neighbours = before.filter((path) => !paths.includes(path)).slice(0, MOST_NEIGHBOURS);
  const [base, change] = [{ ...given.base }, { ...given.change }];
  for (const path of [...before.filter((each) => paths.includes(each)), ...neighbours])
    base[path] = await git(clone, 'show', `${id}^:${path}`);
  for (const path of paths.filter(isFree))
    change[path] = after.includes(path) ? await git(clone, 'show', `${id}:${path}`) : null;
  return {
    ...given,
    base,
    change,
    goal: `${given.goal}\n\nAlso do this, in the source alone; its tests and settings are handled elsewhere: ${subject}`,
    report: `${given.report}\n\nThe other changes are for the second request.`,
  };
}

/** Without the commit's tests and settings, the case's check runs what it ran before. */
function isSource(path: string): boolean {
  return SOURCE.test(path) && !isTestPath(path) && !/(^|\/)\.|config\.|^setup\.py$|^"/.test(path);
}

async function git(cwd: string, ...args: string[]): Promise<string> {
  return (await execa('git', args, { cwd, stripFinalNewline: false })).stdout;
}
