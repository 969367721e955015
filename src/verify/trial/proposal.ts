import type { CheckPlan } from '../../core/check-plan';
import type { Check } from '../../core/contract';
import { isAskedToMend } from '../../core/mending';
import { git } from '../../system/git';
import { digest } from '../checkout/recipe';
import { detectProject, type Project } from '../detect';
import { repositoryGit } from '../private-index';
import type { RepoContext } from '../repo-context';
import { missingTools } from '../tools';
import { type Choice, recallChoice } from './memory';

export interface BaseToTry {
  /** A commit. Commands are never taken from a seat's work. */
  base: string;
  folder?: string;
  goal: string;
  source: CheckPlan['source'];
  /** Left aside when the source is `detected`. */
  checks: Check[];
  /** The set-up that the settings name. */
  setup?: string;
}

/** What there is to try on a base. */
export interface Proposal {
  project: Project;
  /** What a checkout runs unless it is told otherwise. */
  usualSetup?: string;
  /** Changes with the project's commands and manifests, and with the tools at hand. */
  stamp: string;
  /** What an earlier trial chose, or else what is tried first. */
  choice: Choice;
  wasTried: boolean;
}

export async function propose(repo: RepoContext, subject: BaseToTry): Promise<Proposal> {
  const { base, folder, source } = subject;
  const context = repositoryGit(repo);
  const project = await detectProject(context, base, folder);
  const usualSetup = subject.setup ?? (folder ? await detectProject(context, base) : project).setup;
  const checks = source === 'detected' ? project.checks : subject.checks;
  const commands = project.suites.flatMap(({ candidates }) => candidates.flatMap((each) => [each.command, each.setup]));
  const input = project.manifests.map((path) => `${base}:${path}\n`).join('');
  const versions = await git(context, ['cat-file', '--batch-check=%(objectname)'], { input });
  const stamp = digest([
    source,
    source === 'detected' && isAskedToMend(subject.goal, {}),
    checks,
    commands,
    subject.setup,
    project.setup,
    versions,
    missingTools(commands, repo.env),
  ]);
  const remembered = recallChoice(repo, stamp, base);
  const setup = subject.setup === undefined && project.setup !== usualSetup ? (project.setup ?? '') : undefined;
  return { project, usualSetup, stamp, choice: remembered ?? { checks, setup }, wasTried: remembered !== undefined };
}
