import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Environment } from '../system/environment';
import { copiedFiles } from './copied-files';
import { AGENT_SETTINGS } from './personal-files';
import type { RepoContext } from './repo-context';
import {
  blankOut,
  holdsSecret,
  type KnownSecret,
  looksRandom,
  secretsOfEnvironment,
  TOKEN_PREFIX,
  URL_PASSWORD,
} from './secrets';

const DOTENV = /^\.env(?!.*(?:example|sample|template|dist)$)|\.env$|^\.dev\.vars$/;
const LARGEST_FILE = 256 * 1024;
const MOST_FILES = 200;
const ASSIGNMENT = /([\w.-]+)["']?[ \t]*[:=][ \t]*(?:"([^"]*)"|'([^']*)'|([^\s{[]+))/g;
const GENERATED = /^(?![/~.]|\w+:\/\/)(?=.*\d)(?=.*[a-z])\S{16,}$/i;

const TOKEN = new RegExp(
  `(?:${TOKEN_PREFIX})[\\w./+=-]*[\\w=]|\\beyJ[\\w-]{10,}\\.[\\w.-]{10,}|-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*-----|$)`,
  'g',
);
/** A word for a secret, perhaps what it is for, a link such as "is" or "=", and the value. */
const NAMED_VALUE =
  /(?:pass(?:word|wd|phrase|code)|\bpwd|secret|token|api[ _-]?key|access[ _-]?key|\bbearer)["'`]?(?=(?: (?:for|of) (?:the )?\S+)?(?<link>[ \t]*[:=]+[ \t]*| (?:is|to|was|is now|should be) | )(?:(?<quote>["'`])(?<quoted>[^\s"'`]{4,200})\k<quote>|(?<bare>[^\s"'`]{6,200})))/gi;
/** Paths, code, placeholders, versions, standards and quantities, which often follow a word for a secret. */
const ORDINARY =
  /^[$<{[(~/-]|:\/\/|\w\(|^[\w./-]+\.[a-z]{1,5}(?::\d+)?$|^(?:v?[\d.]+-?[a-z]{0,9}|#\d+|(?:argon|sha|md|pbkdf|base|utf|aes|[hre]s|oauth|rfc|cve|u?int)-?\d[\w-]*)$/i;

/**
 * Every text that may leave the machine passes through here: commit messages, branch names and pull requests. It
 * blanks out the person's known secrets, tokens of known issuers, and what the text itself calls a password.
 */
export function publishable(repo: RepoContext, text: string): string {
  return withoutCredentials(text, knownSecrets(repo).filter(isDistinctive));
}

export function withoutCredentials(text: string, known: KnownSecret[]): string {
  const stated = [...text.matchAll(NAMED_VALUE)].flatMap(
    ({ 0: word, groups: { link = '', quoted, bare = '' } = {} }) => {
      const value = quoted ?? bare.replace(/[.,;:)…]+$/, '');
      const mixed = /\d|[!@#%^&*+]./.test(value) && /[a-z]/i.test(value);
      const surely =
        /^(?:pass|pwd)/i.test(word) && link !== ' ' && (!!quoted || link === '=' || /^\d{6,}$|-.+-/.test(value));
      return (mixed && !ORDINARY.test(value)) || (surely && !/^[$<{[]/.test(value)) ? value : [];
    },
  );
  const inAddresses = [...text.matchAll(new RegExp(URL_PASSWORD, 'g'))].flatMap(([, value = '']) =>
    isDistinctive({ value }) ? value : [],
  );
  const tokens = (text.match(TOKEN) ?? []).filter((token) => token.length >= 12);
  const found = [...stated, ...inAddresses, ...tokens].map((value) => ({ value }));
  return blankOut(text, [...known, ...found]).replace(/(:\/\/[^\s/:@]*:)[^\s/@[$<{]+@/g, '$1[redacted]@');
}

/** A command's output, less the values that it could have read from its environment or from a copied file. */
export function loggable(repo: RepoContext, output: string, env: Environment): string {
  return blankOut(output, [...knownSecrets(repo), ...secretsOfEnvironment(env)]);
}

/** The secrets in the person's environment and in the private files that seats and checks are given. */
export function knownSecrets(repo: RepoContext): KnownSecret[] {
  const copied = copiedFiles(repo).filter((name) => !name.includes('node_modules/'));
  const files = new Set([
    ...dotenvFiles(repo.repository.root).slice(0, MOST_FILES),
    ...AGENT_SETTINGS,
    ...copied.slice(0, MOST_FILES),
  ]);
  return [
    ...secretsOfEnvironment(repo.env),
    ...[...files].flatMap((name) => secretsIn(join(repo.repository.root, name))),
  ];
}

/** A password such as "postgres" is also a word that honest text and code need. */
export function isDistinctive({ value }: KnownSecret): boolean {
  return !/^[a-z]{1,12}$/i.test(value);
}

/** Those of the project and of its workspaces, as in `apps/web/.env`. A seat can read them though none is copied. */
function dotenvFiles(root: string, folder = '', depth = 2): string[] {
  let entries: Dirent[];
  try {
    entries = readdirSync(join(root, folder), { withFileTypes: true });
  } catch {
    return [];
  }
  const files = entries.filter(({ name }) => DOTENV.test(name));
  const folders = entries.filter((entry) => depth > 0 && entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name));
  return [
    ...files.map(({ name }) => join(folder, name)),
    ...folders.slice(0, MOST_FILES).flatMap(({ name }) => dotenvFiles(root, join(folder, name), depth - 1)),
  ];
}

function secretsIn(file: string): KnownSecret[] {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_FILE) return [];
  const text = readFileSync(file, 'utf8');
  const assigned = [...text.matchAll(ASSIGNMENT)].flatMap(([, name = '', double, single, bare]) => {
    const value = (double ?? single ?? bare ?? '').replace(/^(?:Bearer|Basic) /, '');
    const isSecret = holdsSecret(name, value) || /^authorization$/i.test(name);
    if (DOTENV.test(basename(file)) && GENERATED.test(value) && looksRandom(value)) return { name, value };
    return isSecret && value.length >= 6 && !/^[$/~]|^\.\.?\/|^https?:|^\d+$/.test(value) ? { name, value } : [];
  });
  const passwords = [...text.matchAll(new RegExp(URL_PASSWORD, 'g'))].map(([, value = '']) => value);
  const others = [...passwords.filter((value) => value.length >= 6), ...(text.match(TOKEN) ?? [])];
  return [...assigned, ...others.map((value) => ({ value }))];
}
