import which from 'which';
import { runToEnd } from '../agents/program';
import { type Cli, descriptors } from '../core/candidate';
import { byVersion } from '../core/version';
import { readIfPresent } from '../system/configuration';
import type { Environment } from '../system/environment';
import { probeSandbox } from '../system/sandbox';
import type { DiagnosisItem } from './item';

const programs = {
  git: { flag: '--version', oldest: '2.38' },
  tmux: { flag: '-V', oldest: '3.2' },
};
/** The first that is on PATH is the system's. */
const packageManagers = {
  'apt-get': 'apt-get install -y',
  dnf: 'dnf install -y',
  pacman: 'pacman -S --needed',
  zypper: 'zypper install -y',
  apk: 'apk add',
};

const asRoot = (): string => (process.getuid?.() === 0 ? '' : 'sudo ');

export function isOnPath(program: string, env: Environment): boolean {
  return which.sync(program, { path: env.PATH || '/nonexistent', nothrow: true }) !== null;
}

export function installCommand(packages: string, env: Environment): string | undefined {
  const [, install] = Object.entries(packageManagers).find(([name]) => isOnPath(name, env)) ?? [];
  if (install) return `${asRoot()}${install} ${packages}`;
  return isOnPath('brew', env) ? `brew install ${packages}` : undefined;
}

/** The system's own package is most likely the old one. Ubuntu 22.04 has git 2.34, and git's maintainers keep a PPA. */
function upgradeCommand(program: string, env: Environment): string | undefined {
  if (
    program === 'git' &&
    isOnPath('add-apt-repository', env) &&
    /ubuntu/i.test(readIfPresent('/etc/os-release') ?? '')
  )
    return `${asRoot()}add-apt-repository -y ppa:git-core/ppa && ${installCommand('git', env)}`;
  return isOnPath('brew', env) ? `brew install ${program}` : undefined;
}

export function checkPlatform(): DiagnosisItem {
  const { platform, arch, version } = process;
  if (platform !== 'win32') return { id: 'platform', status: 'ok', message: `${platform} ${arch}, Node ${version}` };
  return {
    id: 'platform',
    status: 'problem',
    message: 'Pair Watch needs tmux and a sandbox, which native Windows lacks.',
    remedy: 'Install WSL 2, keep the repository inside it, and open it with "WSL: Connect to WSL" in VS Code.',
    command: 'wsl --install',
  };
}

export async function checkProgram(id: keyof typeof programs, env: Environment): Promise<DiagnosisItem> {
  const { flag, oldest } = programs[id];
  const problem = (message: string, command?: string): DiagnosisItem => ({
    id,
    status: 'problem',
    message,
    remedy: `Install ${id} ${oldest} or later.${id === 'git' && !command ? ' On Ubuntu 22.04, get it from ppa:git-core/ppa.' : ''}`,
    command,
  });
  if (!isOnPath(id, env)) return problem(`${id} was not found.`, installCommand(id, env));
  const { stdout, failure } = await runToEnd({ path: id, env }, [flag]);
  if (failure) return problem(`${id} does not start: ${failure}`, installCommand(id, env));
  // A build from source may carry no number.
  const version = /\d+\.\d+[\w.]*/.exec(stdout)?.[0] ?? oldest;
  if (byVersion(version, oldest) < 0) return problem(`${id} ${version} is too old.`, upgradeCommand(id, env));
  return { id, status: 'ok', message: stdout };
}

/** On Linux, the sandbox of the CLI that would start may need more than bubblewrap. */
export async function checkSandbox(env: Environment, starting: Promise<Cli | undefined>): Promise<DiagnosisItem> {
  const [probe, cli] = await Promise.all([probeSandbox(env), starting]);
  const wanted = process.platform === 'linux' ? ['bwrap', ...(cli ? descriptors[cli].sandboxNeeds : [])] : [];
  const missing = wanted.filter((name) => !isOnPath(name, env)).map((name) => (name === 'bwrap' ? 'bubblewrap' : name));
  if (probe.usable && missing.length === 0) return { id: 'sandbox', status: 'ok', message: 'The sandbox starts.' };
  const install = `Install ${missing.join(' and ')}.`;
  return {
    id: 'sandbox',
    status: 'problem',
    message: probe.usable ? `A seat's sandbox needs ${missing.join(' and ')}, which was not found.` : probe.message,
    remedy:
      probe.usable || missing.includes('bubblewrap')
        ? install
        : `${probe.remedy}${missing.length > 0 ? ` ${install}` : ''}`,
    command: missing.length > 0 ? installCommand(missing.join(' '), env) : undefined,
  };
}
