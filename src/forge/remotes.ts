import { execa } from 'execa';
import { type GitContext, tryGit } from '../system/git';
import { listRemotes } from '../system/git-reads';
import { ForgeError, type Project, type Reference } from './forge';

export interface Remote {
  name: string;
  project: Project;
}

const REMOTE_URL =
  /^(?:(?<scheme>[a-z+]+):\/\/(?:[^/]*@)?(?<host>\w[\w.-]*)(?::\d+)?\/|(?:[^/@]+@)?(?<sshHost>\w[\w.-]*):\/?)(?<owner>[\w.-]+)\/(?<name>[\w.-]+?)(?:\.git)?\/?$/;

/** Takes the address of an issue or a pull request, as a browser shows it. */
export function parseReference(url: string): (Reference & { kind: 'issue' | 'pull-request' }) | undefined {
  const [, host, owner, name, kind, number] =
    /^https?:\/\/(?:www\.)?(\w[\w.-]*)\/([\w.-]+)\/([\w.-]+)\/(issues|pull)\/(\d+)(?:[/?#]|$)/.exec(url.trim()) ?? [];
  if (!host || !owner || !name) return undefined;
  return { host, owner, name, number: Number(number), kind: kind === 'pull' ? 'pull-request' : 'issue' };
}

/** The remotes that lie on a forge. */
export async function forgeRemotes(context: GitContext): Promise<Remote[]> {
  const found = await Promise.all(
    (await listRemotes(context)).map(async (name) => {
      const project = await projectOf(context, name, 'fetch');
      return project ? { name, project } : [];
    }),
  );
  return found.flat();
}

/** Where issues are and pull requests go: what `gh repo set-default` chose, then `upstream`, then what `base` tracks. */
export async function baseRemote(context: GitContext, base?: string): Promise<Remote> {
  const remotes = await forgeRemotes(context);
  const resolved = await Promise.all(remotes.map(({ name }) => setting(context, `remote.${name}.gh-resolved`)));
  const chosen = remotes[resolved.indexOf('base')]?.name;
  return firstOf(remotes, [chosen, 'upstream', base && (await setting(context, `branch.${base}.remote`)), 'origin']);
}

/** Where a new branch goes. What `base` tracks comes after `origin`, as in a fork it is somebody else's repository. */
export async function pushRemote(context: GitContext, branch: string, base?: string): Promise<Remote> {
  const keys = [`branch.${branch}.pushRemote`, `branch.${base}.pushRemote`, 'remote.pushDefault'];
  const configured = await Promise.all(keys.map((key) => setting(context, key)));
  const tracked = await setting(context, `branch.${base}.remote`);
  const { name, project } = firstOf(await forgeRemotes(context), [...configured, 'fork', 'origin', tracked]);
  return { name, project: (await projectOf(context, name, 'push')) ?? project };
}

function firstOf(remotes: Remote[], names: (string | undefined)[]): Remote {
  const remote = names.flatMap((wanted) => remotes.filter(({ name }) => name === wanted))[0] ?? remotes[0];
  if (remote) return remote;
  throw new ForgeError('no-remote', 'This repository has no remote on GitHub.', 'Add one with git remote add.');
}

async function setting(context: GitContext, key: string): Promise<string> {
  return (await tryGit(context, ['config', key])).stdout.toString().trim();
}

/** `insteadOf` may expand a short form such as `gh:`, or send a forge's address to a mirror, which is no forge. */
async function projectOf(context: GitContext, remote: string, use: 'fetch' | 'push'): Promise<Project | undefined> {
  const keys = use === 'push' ? ['pushurl', 'url'] : ['url'];
  const written = await Promise.all(keys.map((key) => setting(context, `remote.${remote}.${key}`)));
  const expanded = (await tryGit(context, ['remote', 'get-url', '--', remote])).stdout.toString().trim();
  const spellings = [...written, expanded].map((url) => REMOTE_URL.exec(url));
  const parts =
    spellings.find((each) => (each?.groups?.host ?? each?.groups?.sshHost)?.includes('.')) ?? spellings.at(-1);
  const { scheme = 'ssh', sshHost, host = sshHost, owner, name } = parts?.groups ?? {};
  if (!host || !owner || !name) return undefined;
  const real = scheme.includes('ssh') ? await behindAlias(context, host) : host;
  return { host: real.toLowerCase().replace(/^(?:ssh|www)\.(?=github\.com$)/, ''), owner, name };
}

/** People with two accounts name hosts such as `github-work` in their SSH configuration. This connects to nothing. */
async function behindAlias({ env }: GitContext, host: string): Promise<string> {
  if (host === 'github.com') return host;
  const { stdout } = await execa('ssh', ['-G', host], {
    env,
    extendEnv: false,
    input: '',
    timeout: 5000,
    reject: false,
  });
  return /^hostname (\S+)$/m.exec(stdout ?? '')?.[1] ?? host;
}
