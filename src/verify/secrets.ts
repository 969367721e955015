import type { Environment } from '../system/environment';

export const SECRET_NAME =
  /TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|(^|_)(API|PRIVATE|ACCESS)?KEY($|_)|(^|_)(AUTH|PASS|PAT|DSN)$/i;
/** A setting about a secret, such as `COOKIE_NAME`, whose value honest code repeats. */
const ABOUT_A_SECRET =
  /(?:NAME|HEADER|DOMAIN|PATH|FILE|DIR|UR[LI]|ENDPOINT|HOST|TTL|AGE|EXPIR\w+|LIFETIME|TYPE|ALGORITHM|PREFIX|ISSUER|AUDIENCE|SAME_?SITE|POLICY)$/i;
export const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
/** How the tokens of known issuers begin. */
export const TOKEN_PREFIX =
  /\b(?:A[KS]IA[A-Z\d]{12}|AIza[\w-]{20}|gh[pousr]_|github_pat_|[sr]k_live_|glpat-|npm_[A-Za-z\d]{30}|hf_[A-Za-z\d]{30}|xox[a-z]-|xapp-|sk-[\w-]{20}|SG\.[\w-]{16}|shp[a-z]{2}_|lin_api_|ops_ey|hooks\.slack\.com\/services\/)/
    .source;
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

export interface KnownSecret {
  /** The variable that holds it. */
  name?: string;
  value: string;
}

/** Made by a generator, unlike a name of words and numbers such as `shop-uploads-eu-west-1`. */
export function looksRandom(value: string): boolean {
  const mixes = value.match(/[a-z](?=\d+[a-z])|\d(?=[a-z]+\d)/gi) ?? [];
  return mixes.length >= 2 || (/\d/.test(value) && /[a-z\d]{16}/i.test(value));
}

export function holdsSecret(name: string, value: string): boolean {
  return SECRET_NAME.test(name) && (!ABOUT_A_SECRET.test(name) || looksRandom(value));
}

export function secretsOfEnvironment(env: Environment): KnownSecret[] {
  return Object.entries(env)
    .map(([name, value]) => ({ name, value: holdsSecret(name, value) ? value : (URL_PASSWORD.exec(value)?.[1] ?? '') }))
    .filter(({ value }) => value.length >= SHORTEST_SECRET);
}

/** Also finds the start of a secret where a text was cut short with an ellipsis. */
export function blankOut(text: string, secrets: KnownSecret[]): string {
  let clean = text;
  for (const { name, value } of secrets.toSorted((a, b) => b.value.length - a.value.length)) {
    const mark = name ? `[redacted ${name}]` : '[redacted]';
    clean = clean.replaceAll(value, () => mark);
    for (let kept = clean.includes('…') ? Math.min(value.length - 1, 300) : 0; kept >= 5; kept--)
      clean = clean.replaceAll(`${value.slice(0, kept)}…`, () => mark);
  }
  return clean;
}
