import type { Environment } from '../system/environment';

const SECRET_NAME =
  /TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|(^|_)(API|PRIVATE|ACCESS)?KEY($|_)|(^|_)(AUTH|PASS|PAT|DSN)$/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
/** Anything shorter would blank out ordinary words and numbers. */
const SHORTEST_SECRET = 8;

const SYSTEM =
  'PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_.*|TZ|XDG_(CONFIG|DATA)_.*|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)';
const NETWORK = '(HTTPS?|ALL|NO)_PROXY|SSL_CERT_.*|.*_CA_(BUNDLE|CERTS)|GIT_SSL_CAINFO';
const TOOLCHAINS =
  '(NVM|FNM|VOLTA|ASDF|MISE|PYENV|RBENV|RUSTUP|CONDA|NIX|HOMEBREW|DOTNET)_.*|(JAVA|ANDROID|PNPM|GEM)_HOME|' +
  'CC|CXX|(C|CXX|CPP|LD|RUST)FLAGS|CPATH|(LD_)?LIBRARY_PATH|PKG_CONFIG_PATH|SDKROOT|DEVELOPER_DIR|DOCKER_HOST|HUSKY';
const REGISTRIES =
  '(P?NPM_CONFIG|YARN|BUN_CONFIG|COREPACK|PIP|UV|POETRY)_.*|CARGO_(HOME|(REGISTRIES|REGISTRY|HTTP|NET)_.*)|' +
  'NPM_TOKEN|NODE_AUTH_TOKEN|GO(ROOT|PROXY|PRIVATE|NOPROXY|NOSUMDB|SUMDB|FLAGS|TOOLCHAIN|INSECURE)';
const NEEDED = new RegExp(`^(${[SYSTEM, NETWORK, TOOLCHAINS, REGISTRIES].join('|')})$`, 'i');
const REGISTRY_SETTING = new RegExp(`^(${REGISTRIES})$`, 'i');

/** What tools need to find themselves and their registries. Only set-up is given the registries' credentials. */
export function minimalEnvironment(env: Environment, purpose: 'setup' | 'check'): Environment {
  const isKept = ([name, value]: [string, string]): boolean => {
    if (REGISTRY_SETTING.test(name))
      return purpose === 'setup' || !(SECRET_NAME.test(name) || URL_PASSWORD.test(value));
    return NEEDED.test(name) && !SECRET_NAME.test(name);
  };
  return { ...Object.fromEntries(Object.entries(env).filter(isKept)), CI: 'true', TERM: 'dumb' };
}

/** Blanks out the values of secret-looking variables, and passwords within addresses. */
export function redact(text: string, ...environments: Environment[]): string {
  return environments
    .flatMap((env) => Object.entries(env))
    .map(([name, value]) => ({ name, secret: SECRET_NAME.test(name) ? value : (URL_PASSWORD.exec(value)?.[1] ?? '') }))
    .filter(({ secret }) => secret.length >= SHORTEST_SECRET)
    .sort((a, b) => b.secret.length - a.secret.length)
    .reduce((clean, { name, secret }) => clean.replaceAll(secret, () => `[redacted ${name}]`), text);
}
