import { agents } from '../agents';
import { type Candidate, type Cli, clis, cliTitles } from '../core/candidate';
import type { ConfinementMode } from '../core/confinement';
import { errorData, PairWatchError } from '../core/errors';
import type { Configuration } from '../core/settings';
import { readConfiguration } from '../system/configuration';
import type { Environment } from '../system/environment';
import { type Repository, tryGit } from '../system/git';
import { userPlaces } from '../system/places';
import type { SandboxProbe } from '../system/sandbox';
import { checkGh } from './forge';
import { type DiagnosisItem, withRemedy } from './item';
import { checkPlatform, checkProgram, checkSandbox } from './machine';
import { checkProject } from './project';
import { checkSpares } from './spares';
import { checkMove, checkWorktrees } from './worktrees';

export type { DiagnosisItem } from './item';

export interface Diagnosis {
  /** No item is a problem. */
  ok: boolean;
  items: DiagnosisItem[];
}

interface Setting {
  env: Environment;
  repository?: Repository;
}

const isProblem = ({ status }: DiagnosisItem): boolean => status === 'problem';
const asWarning = (item: DiagnosisItem): DiagnosisItem => (isProblem(item) ? { ...item, status: 'warn' } : item);

/** Everything that a task needs, each with its remedy. It changes nothing and calls no model. */
export async function diagnose({ env, repository }: Setting): Promise<Diagnosis> {
  const platform = checkPlatform();
  if (isProblem(platform)) return { ok: false, items: [platform] };

  const { git, tmux, cliItems, sandbox } = await checkPrograms({ env, repository }, clis);
  const { confinement, broken, configuration } = checkSettings({ env, repository });
  const items = [
    platform,
    git,
    tmux,
    // One usable CLI is enough.
    ...(cliItems.every(isProblem) ? cliItems : cliItems.map(asWarning)),
    confinement === 'sandbox'
      ? sandbox
      : ({
          id: 'sandbox',
          status: 'warn',
          message: `Your configuration sets confinement to "${confinement}", so no sandbox is used.`,
        } as const),
    await checkGh(env, isProblem(git) ? undefined : repository),
    ...broken,
    ...(repository && !isProblem(git) ? await checkIdentity(env, repository) : []),
    ...(repository && !isProblem(git) ? await checkMove({ cwd: repository.root, env }) : []),
    ...(repository && configuration && !isProblem(git)
      ? await checkWorktrees({ cwd: repository.root, env }, configuration)
      : []),
    ...(repository && configuration && !isProblem(git)
      ? await checkProject({ cwd: repository.root, env }, configuration)
      : []),
    ...(repository ? await checkSpares(repository, env) : []),
  ];
  return { ok: !items.some(isProblem), items };
}

/** Run before a launch. A missing sandbox is returned and not thrown, since the user may choose to do without. */
export async function preflight({ env, repository, candidates }: Setting & { candidates: Candidate[] }): Promise<{
  usable: Candidate[];
  passedOver?: string;
  sandbox: SandboxProbe;
}> {
  refuseOn([checkPlatform()]);
  const wanted = [...new Set(candidates.map(({ cli }) => cli))];
  const { git, tmux, cliItems, sandbox } = await checkPrograms({ env, repository }, wanted);
  const usable = candidates.filter(({ cli }) => cliItems.some((item) => item.id === cli && !isProblem(item)));
  refuseOn([git, tmux, ...(usable.length === 0 ? cliItems : [])]);
  return {
    usable,
    // Many people have or use only one CLI, so it takes a faulty one to earn a note.
    passedOver: cliItems[0]?.faulty ? `${cliItems[0].message} It was passed over; see pair-watch doctor.` : undefined,
    sandbox: isProblem(sandbox)
      ? { usable: false, message: sandbox.message, remedy: withRemedy(sandbox) }
      : { usable: true },
  };
}

async function checkPrograms(
  { env, repository }: Setting,
  wanted: readonly Cli[],
): Promise<Record<'git' | 'tmux' | 'sandbox', DiagnosisItem> & { cliItems: DiagnosisItem[] }> {
  const checkingClis = Promise.all(wanted.map((cli) => checkCli(cli, env, repository)));
  const first = checkingClis.then((items) => wanted.find((_, index) => items[index]?.status !== 'problem'));
  const [git, tmux, cliItems, sandbox] = await Promise.all([
    checkProgram('git', env),
    checkProgram('tmux', env),
    checkingClis,
    checkSandbox(env, first),
  ]);
  return { git, tmux, cliItems, sandbox };
}

function refuseOn(items: DiagnosisItem[]): void {
  const problems = items.filter(isProblem);
  if (problems.length === 0) return;
  throw new PairWatchError(
    'prerequisite',
    problems.map(({ message }) => message).join(' '),
    problems.map(withRemedy).join('\n'),
  );
}

async function checkCli(cli: Cli, env: Environment, repository?: Repository): Promise<DiagnosisItem> {
  const { path, version, problem, notes } = await agents[cli].probe(env, repository);
  if (problem) {
    const { kind, ...words } = problem;
    return { id: cli, status: 'problem', ...words, faulty: kind !== 'missing' && kind !== 'logged-out' };
  }
  return { id: cli, status: 'ok', message: [`${cliTitles[cli]} ${version} at ${path}`, ...notes].join('\n') };
}

function checkSettings({ env, repository }: Setting): {
  confinement: ConfinementMode;
  broken: DiagnosisItem[];
  configuration?: Configuration;
} {
  try {
    const places = userPlaces(env);
    // Outside a repository there is only the user's own file, and our data folder holds no other.
    const configuration = readConfiguration(repository ?? { root: places.dataRoot, commonDir: '' }, places);
    const { own, user } = configuration;
    return { configuration, confinement: own.confinement ?? user.confinement ?? 'sandbox', broken: [] };
  } catch (error) {
    const { message, hint } = errorData(error);
    return { confinement: 'sandbox', broken: [{ id: 'settings', status: 'problem', message, remedy: hint }] };
  }
}

/** Without this, the first that the user hears of it is a failed commit at the end of a task. */
async function checkIdentity(env: Environment, { root }: Repository): Promise<DiagnosisItem[]> {
  if ((await tryGit({ cwd: root, env }, ['var', 'GIT_AUTHOR_IDENT'])).exitCode === 0) return [];
  const remedy = 'Set user.name and user.email with git config.';
  return [{ id: 'identity', status: 'warn', message: 'git does not know who you are, so it cannot commit.', remedy }];
}
