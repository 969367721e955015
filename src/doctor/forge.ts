import { runToEnd } from '../agents/program';
import { baseRemote, hasLogin } from '../forge';
import type { Environment } from '../system/environment';
import type { Repository } from '../system/git';
import type { DiagnosisItem } from './item';
import { installCommand, isOnPath } from './machine';

const ONLY = 'Only issues and pull requests need it.';

/** It asks nothing of the network, so a login that has expired still counts. */
export async function checkGh(env: Environment, repository?: Repository): Promise<DiagnosisItem> {
  const warn = (message: string, remedy: string, command?: string): DiagnosisItem => ({
    id: 'gh',
    status: 'warn',
    message: `${message} ${ONLY}`,
    remedy,
    command,
  });
  const install = 'Install the GitHub CLI, then run gh auth login.';
  if (!isOnPath('gh', env)) return warn('gh was not found.', install, installCommand('gh', env));
  const { stdout, failure } = await runToEnd({ path: 'gh', env }, ['--version']);
  if (failure) return warn(`gh does not start: ${failure}.`, install, installCommand('gh', env));
  const version = `gh ${/\d+\.[\d.]*\d/.exec(stdout)?.[0] ?? ''}`.trim();
  const remote = repository && (await baseRemote({ cwd: repository.root, env }).catch(() => undefined));
  const host = remote?.project.host;
  if (host && (await hasLogin(env, host)))
    return { id: 'gh', status: 'ok', message: `${version}, with a login for ${host}` };
  // A remote may well be on some other forge.
  if (!host?.includes('github')) return { id: 'gh', status: 'ok', message: version };
  return warn(`${version} is not logged in to ${host}.`, 'Log in.', `gh auth login --hostname ${host}`);
}
