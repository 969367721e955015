import { posix } from 'node:path';
import { profileOf } from '../agents/markers';
import { type Candidate, formatCandidate, parseCandidate } from '../core/candidate';
import { type CheckPlan, configuredPart, namedChecks } from '../core/check-plan';
import { type Check, type Contract, contractFor } from '../core/contract';
import { parseContract } from '../core/contract-file';
import { PairWatchError } from '../core/errors';
import type { Facts } from '../core/events';
import { limits } from '../core/limits';
import { impliedGoal } from '../core/material';
import { chooseImplementers } from '../core/models';
import type { Notes } from '../core/notes';
import { asksForPlan } from '../core/planning';
import { type Configuration, SETTINGS_FILE } from '../core/settings';
import { normalizeText } from '../core/text';
import { preflight } from '../doctor';
import { readConfiguration } from '../system/configuration';
import { type GitContext, tryGit } from '../system/git';
import type { RepoContext } from '../verify/repo-context';
import { runSettings } from '../verify/run-settings';
import { type BaseToTry, propose } from '../verify/trial/proposal';
import type { Input } from './operations';
import { type Attachment, planAttachments } from './start/attachments';
import { findBase } from './start/base';
import { type BranchPlan, planBranch } from './start/branch';
import { planIssue } from './start/issue';
import { planOrigin } from './start/origin';

export interface Plan
  extends Pick<
    Facts<'task.created'>,
    | 'contract'
    | 'folder'
    | 'baseBranch'
    | 'baseCommit'
    | 'reviewers'
    | 'profile'
    | 'needsSandboxChoice'
    | 'issue'
    | 'origin'
    | 'planFirst'
  > {
  included?: Facts<'task.created'>['included'];
  branch: BranchPlan;
  attachments: Attachment[];
  checkPlan: CheckPlan;
  /** What the person should know about the checks. */
  remark?: string;
  candidates: string[];
  source: string;
  notes: Notes;
}

/** Finds every fault that would stop a launch, and writes nothing. */
export async function planTask(
  repo: RepoContext,
  checkout: string,
  input: Input<'start'>,
  team?: Candidate[],
): Promise<Plan> {
  const { repository, places, env } = repo;
  const written = contractFrom(input);
  const configuration = readConfiguration(repository, places);
  const { candidates, source } = team
    ? { candidates: team, source: 'chosen at start' }
    : chooseImplementers(configuration, input.implementer);
  const reviewers = input.reviewer === undefined ? undefined : [formatCandidate(parseCandidate(input.reviewer))];
  const context = { cwd: checkout, env };
  const [branch, attachments, { issue, note: issueNote } = {}] = await Promise.all([
    planBranch(context, configuration, input),
    planAttachments(repo, checkout, input.attach ?? []),
    input.issue === undefined ? undefined : planIssue(context, input.issue),
  ]);
  const base: Pick<Plan, 'baseBranch' | 'baseCommit' | 'origin'> = await (input.from === undefined
    ? findBase(context, input.base)
    : planOrigin(context, input.from, input));
  const contract = {
    ...written,
    goal: written.goal || (impliedGoal({ ...base, issue }) ?? ''),
    acceptance: [...new Set([...written.acceptance, ...(issue?.checklist ?? [])])],
  };
  const folder = await findFolder(context, base.origin?.commit ?? base.baseCommit, input.folder);
  const [{ checks, ...chosen }, { usable, passedOver, sandbox }] = await Promise.all([
    planChecks(repo, configuration, { base: base.baseCommit, folder, goal: contract.goal, checks: contract.checks }),
    preflight({ env, repository, candidates }),
  ]);
  const notes: Notes = {};
  if (passedOver) notes.cli = passedOver;
  if (issueNote) notes.issue = issueNote;
  const planFirst = !team && (input.plan ?? asksForPlan(contract.goal));
  if (planFirst && !input.plan) notes.plan = 'The goal asks for a plan, so nothing is written until you approve one.';
  if (configuration.settings.confinement !== undefined) {
    notes.confinement = `"confinement" in ${SETTINGS_FILE} has no effect. It counts only in ${places.configFile}.`;
  }
  return {
    ...base,
    ...chosen,
    folder,
    issue,
    branch,
    attachments,
    planFirst: planFirst || undefined,
    contract: { ...contract, checks },
    reviewers,
    profile: profileOf(env),
    needsSandboxChoice: !sandbox.usable && runSettings(configuration).confinement === 'sandbox',
    candidates: usable.map(formatCandidate),
    source,
    notes: sandbox.usable ? notes : { ...notes, sandbox: `${sandbox.message} ${sandbox.remedy}` },
  };
}

function contractFrom({
  goal = '',
  contract: text,
  contractName = 'TASK.md',
  checks = [],
  scope = [],
  from,
  issue,
}: Input<'start'>): Contract {
  if (Buffer.byteLength(goal + (text ?? '')) > limits.contractBytes) {
    throw new PairWatchError(
      'input',
      `The goal is longer than ${limits.contractBytes} bytes.`,
      'Put the detail in a file of the repository and name that file.',
    );
  }
  if ([...checks, ...scope].some((entry) => !entry.trim())) {
    throw new PairWatchError(
      'input',
      'A check or a scope is empty.',
      'Give a command or a glob, or leave the option out.',
    );
  }
  // A plan that comes in a file was approved by nobody, so it is only a part of the goal.
  const { plan, ...written } = text === undefined ? contractFor('') : parseContract(text, contractName);
  const wholeGoal = [...new Set([normalizeText(goal).trim(), written.goal, plan])].filter(Boolean).join('\n\n');
  if (!wholeGoal && from === undefined && issue === undefined)
    throw new PairWatchError(
      'input',
      'The goal is empty.',
      'Say what the seat should do, such as "Fix the login redirect".',
    );
  return {
    ...written,
    goal: wholeGoal,
    scope: scope.length > 0 ? scope : written.scope,
    checks: checks.length > 0 ? checks.map((command) => ({ command: command.trim() })) : written.checks,
  };
}

/** The checks that the task begins with. Trying the base may yet exchange those that were detected. */
async function planChecks(
  repo: RepoContext,
  configuration: Configuration,
  { base, folder, goal, checks: given }: Pick<BaseToTry, 'base' | 'folder' | 'goal' | 'checks'>,
): Promise<{ checks: Check[]; checkPlan: CheckPlan; remark?: string }> {
  const named = given.length > 0 ? { source: 'task' as const, checks: given } : namedChecks(configuration);
  const { source, checks } = named ?? { source: 'detected' as const, checks: [] };
  const { setup } = runSettings(configuration);
  const { project, choice, wasTried } = await propose(repo, { base, folder, goal, source, checks, setup });
  const unused = project.checks.filter(({ command }) => !checks.some((check) => check.command === command));
  const remark =
    source === 'answer' && unused.length > 0
      ? `The project's own ${unused[0]?.command} is not run. Your answer is kept in ${repo.places.configFile}.`
      : choice.remark;
  const checkPlan = { source, configured: configuredPart(configuration), setup: choice.setup, tried: wasTried };
  return { checks: choice.checks, checkPlan, remark };
}

/** The nearest folder around the given one that the base has. A seat's worktree holds no other. */
async function findFolder(context: GitContext, base: string, asked = ''): Promise<string | undefined> {
  const folder = posix.normalize(asked).replace(/\/$/, '');
  if (posix.isAbsolute(asked) || folder.split('/').includes('..'))
    throw new PairWatchError('input', `"${asked}" is not a folder of this repository.`, 'Give its path from the top.');
  for (let path = folder; path !== '.'; path = posix.dirname(path)) {
    const { stdout } = await tryGit(context, ['cat-file', '-t', `${base}:${path}`]);
    if (stdout.toString().trim() === 'tree') return path;
  }
  return undefined;
}
