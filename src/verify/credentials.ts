import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, isAbsolute, join } from 'node:path';
import { ofAllClis } from '../core/candidate';
import type { CredentialStore, Grant } from '../core/grant';
import { readIfPresent } from '../system/configuration';
import { isWithin } from '../system/sandbox/mounts';
import type { RepoContext } from './repo-context';

interface Store {
  /** Below the home folder, or below the place that a `$VARIABLE` names. */
  paths: string[];
  /** The variables that belong to it, which its grant passes on. */
  variables?: RegExp;
  /** What a command prints when it lacks this store. Without one, no grant is offered. */
  complaint?: RegExp;
}

const config = (...names: string[]): string[] =>
  names.flatMap((name) => [`.config/${name}`, `$XDG_CONFIG_HOME/${name}`]);
const BROWSERS = ['BraveSoftware', 'Chromium', 'chromium', 'google-chrome', 'Google/Chrome', 'Microsoft Edge'];
const MORE_BROWSERS = ['microsoft-edge', 'vivaldi', 'Vivaldi', 'Arc', 'Firefox', 'mozilla'];

/** The one list of what is hidden from seats, set-up, checks, hooks and reviewers. */
const STORES: Record<CredentialStore, Store> = {
  ssh: {
    paths: ['.ssh', '$SSH_AUTH_SOCK', '.1password', 'Library/Group Containers/2BUA8C4S2C.com.1password'],
    variables: /^(SSH_AUTH_SOCK|GIT_SSH(_COMMAND)?)$/,
    complaint:
      /Host key verification failed|Permission denied \(publickey|ssh: Could not resolve hostname|Couldn't load public key/,
  },
  git: {
    paths: ['.git-credentials', '.git-credential-cache', '.cache/git/credential', '.netrc', '$NETRC'].concat(
      config('git/credentials', 'gh', 'glab-cli', 'hub'),
      '$GH_CONFIG_DIR',
    ),
    variables: /^((GH|GITHUB|GITLAB)_(ENTERPRISE_)?TOKEN|GH_CONFIG_DIR|NETRC)$/,
    complaint: /could not read (Username|Password) for|(gh|glab) auth login/,
  },
  gnupg: { paths: ['.gnupg', '$GNUPGHOME'], variables: /^GNUPGHOME$/, complaint: /^gpg: .*(No secret key|\.gnupg)/m },
  aws: {
    paths: ['.aws', '$AWS_SHARED_CREDENTIALS_FILE'],
    variables: /^AWS_/,
    complaint: /Unable to locate credentials|Could not load credentials from any|no valid credential sources/i,
  },
  gcloud: {
    paths: [...config('gcloud'), '$CLOUDSDK_CONFIG', '$GOOGLE_APPLICATION_CREDENTIALS', '.boto'],
    variables: /^(CLOUDSDK_|GOOGLE_)/,
    complaint: /default credentials|gcloud auth login/i,
  },
  azure: { paths: ['.azure', '$AZURE_CONFIG_DIR'], variables: /^AZURE_/, complaint: /run ['"]az login/ },
  kube: { paths: ['.kube', '$KUBECONFIG'], variables: /^KUBECONFIG$/, complaint: /KUBERNETES_MASTER|\.kube\/config/ },
  docker: {
    paths: ['.docker/config.json', '$DOCKER_CONFIG/config.json', ...config('containers/auth.json')],
    variables: /^DOCKER_CONFIG$/,
    complaint: /docker login/,
  },
  registries: {
    paths: ['.npmrc', '.cargo/credentials.toml', '.cargo/credentials', '$CARGO_HOME/credentials.toml'],
    complaint: /\b(E401|ENEEDAUTH|ERR_PNPM_FETCH_401)\b|(EACCES|EPERM).*\.npmrc|cargo login|credentials\.toml/,
  },
  other: {
    paths: [
      ...ofAllClis(({ home }) => home.logins),
      ...[
        '.pypirc',
        '.gem/credentials',
        '.vault-token',
        '.terraform.d/credentials.tfrc.json',
        '.oci',
        '.fly/config.yml',
      ],
      ...[
        '.password-store',
        '.local/share/keyrings',
        '.local/share/kwalletd',
        ...config('op', 'sops', 'doctl', 'rclone'),
      ],
      ...['.bash_history', '.zsh_history', '.local/share/fish/fish_history'],
      ...['.mozilla', 'snap/firefox', 'snap/chromium', 'Library/Cookies', 'Library/Safari', 'Library/Keychains'],
      ...[...BROWSERS, ...MORE_BROWSERS].flatMap((name) => [...config(name), `Library/Application Support/${name}`]),
    ],
  },
};

/** A line of .npmrc that holds a credential itself, and not the name of a variable. */
export const NPM_CREDENTIAL = /^.*(_authToken|_auth|_password)\s*=(?!\s*"?\$\{).*$/gm;

/** Files of settings, by name, that are a store only while they match. */
const SECRET_IF = new Map([
  ['.npmrc', NPM_CREDENTIAL],
  ...ofAllClis(({ home }) => Object.entries(home.secretIf ?? {})),
]);

export function homeOf({ env }: Pick<RepoContext, 'env'>): string {
  return env.HOME ?? homedir();
}

/** The real paths of the stores that exist and are not granted. */
export function credentialPaths(repo: Pick<RepoContext, 'env'>, grants: Grant[]): string[] {
  const closed = names().filter((name) => !isGranted(name, grants));
  return closed.flatMap((name) => pathsOf(repo, name)).filter((path) => !isWithin(homeOf(repo), path));
}

/** A granted agent's socket may lie in a folder that stays hidden. */
export function grantedAgents({ env }: RepoContext, grants: Grant[]): Grant[] {
  const path = env.SSH_AUTH_SOCK;
  return path && existsSync(path) && isGranted('ssh', grants) ? [{ kind: 'socket', path: realpathSync(path) }] : [];
}

export function isGrantedVariable(name: string, grants: Grant[]): boolean {
  return grants.some((grant) =>
    grant.kind === 'credentials'
      ? STORES[grant.store].variables?.test(name)
      : grant.kind === 'variable' && grant.name === name,
  );
}

/** The store that this output complains of, if the person has one that the command could not see. */
export function lackedStore(repo: RepoContext, output: string, hidden: string[]): CredentialStore | undefined {
  return names().find((name) => complainsOf(name, output) && pathsOf(repo, name).some((path) => hidden.includes(path)));
}

export function complainsOf(store: CredentialStore, output: string): boolean {
  return STORES[store].complaint?.test(output) ?? false;
}

function names(): CredentialStore[] {
  return Object.keys(STORES) as CredentialStore[];
}

function isGranted(store: CredentialStore, grants: Grant[]): boolean {
  return grants.some((grant) => grant.kind === 'credentials' && grant.store === store);
}

function pathsOf(repo: Pick<RepoContext, 'env'>, store: CredentialStore): string[] {
  const paths = STORES[store].paths.flatMap((path) => {
    const [, variable, rest = ''] = /^\$(\w+)(.*)/.exec(path) ?? [];
    if (!variable) return join(homeOf(repo), path);
    return (repo.env[variable]?.split(':') ?? []).filter(isAbsolute).map((value) => value + rest);
  });
  // A variable may name /dev/null, to say that there is no such file.
  return paths
    .filter((path) => path !== '/dev/null' && existsSync(path) && holdsCredential(path))
    .map((path) => realpathSync(path));
}

function holdsCredential(path: string): boolean {
  const pattern = SECRET_IF.get(basename(path));
  return !pattern || Boolean(readIfPresent(path)?.match(pattern));
}
