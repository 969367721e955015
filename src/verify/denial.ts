import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, normalize } from 'node:path';
import type { Confinement } from '../core/confinement';
import type { Grant, Obstacle } from '../core/verification';
import { isWithin } from '../system/sandbox/mounts';
import { guardedPaths } from './confinement';
import { complainsOf, credentialPaths, homeOf } from './credentials';
import { lackedSecret } from './lacked-secrets';
import type { RepoContext } from './repo-context';

const WRITE_REFUSED = process.platform === 'darwin' ? /EPERM|operation not permitted/i : /EROFS|read-only file system/i;
const CONNECTION = /connect|dial |socket/i;
/** A warning stopped nothing, and an assertion only quotes the words. */
const ONLY_MENTIONED = /\bwarn(ing)?\b|\bassert|\bexpect(ed)?\b/i;
const FAILED_ASSERTION = /AssertionError|assertion .*failed/;
const ABSOLUTE_PATH = /(?<=['"`‘])\/[^'"`’\n]+(?=['"`’])|(?<=^|[\s=(]|unix:\/\/)\/[^\s'"`’:,;()]+/g;
/** The program that complains, as in "/bin/bash: line 1: out.txt: Read-only file system". */
const SPEAKER = /^\s*\/[^\s:]+: (?=.*: )/;
const NOT_FOUND = /No such file|not found|cannot (find|open|load)|ENOENT|not permitted|EPERM/i;
const LONGEST_LINE = 2000;

export interface FailedCommand {
  command: string;
  output: string;
  confinement: Confinement;
  /** How many tests failed, where the runner said. */
  failedTests?: number;
}

/**
 * The grant that a failed command lacked. Words alone are not enough: the path must be one that the sandbox withholds
 * and that would work outside it, no assertion may have failed, and each failed test needs a refusal.
 */
export function findDenial(repo: RepoContext, failed: FailedCommand): Obstacle | undefined {
  if (FAILED_ASSERTION.test(failed.output)) return undefined;
  const lines = failed.output.split('\n').filter((line) => line.length < LONGEST_LINE && !ONLY_MENTIONED.test(line));
  const denials = failed.confinement.mode === 'sandbox' ? pathDenials(repo, lines, failed) : [];
  const secrets = lines.flatMap((line) => lackedSecret(repo, line, failed.confinement) ?? []);
  const all = [...denials, ...secrets];
  return all.length >= (failed.failedTests ?? 0) ? all[0] : undefined;
}

function pathDenials(repo: RepoContext, lines: string[], failed: FailedCommand): Obstacle[] {
  const guarded = guardedPaths(repo);
  const isGuarded = (path: string): boolean => guarded.some((folder) => isWithin(path, folder));
  const isOffered = (path: string): boolean =>
    !isGuarded(path) && !failed.confinement.writable.some((folder) => isWithin(path, folder));
  return lines.flatMap((line) => {
    const paths = (line.replace(SPEAKER, '').match(ABSOLUTE_PATH) ?? []).map((path) =>
      normalize(path).replace(/\.$/, ''),
    );
    const inCheckout = NOT_FOUND.test(line) && paths.find((path) => isHiddenSource(repo, path, failed.confinement));
    if (inCheckout) {
      const message = `It needs ${inCheckout}, but a check cannot use your main checkout. Have set-up install what it needs.`;
      return { kind: 'command-missing', message };
    }
    if (!WRITE_REFUSED.test(line) && !CONNECTION.test(line)) return [];
    const socket = (path: string): Obstacle | undefined => (isGuarded(path) ? undefined : socketDenial(path, failed));
    const write = (path: string): Obstacle | undefined =>
      isOffered(path) ? writeDenial(repo, path, line, failed) : undefined;
    // What the program could not reach comes last.
    return paths.flatMap((path) => socket(path) ?? write(path) ?? []).slice(-1);
  });
}

function isHiddenSource(
  { repository: { root } }: RepoContext,
  path: string,
  { hidden, readOnly }: Confinement,
): boolean {
  const isOpen = readOnly.some((folder) => isWithin(folder, root) && isWithin(path, folder));
  return hidden.includes(root) && isWithin(path, root) && !isOpen && existsSync(path);
}

export function showsRefusal(output: string, grant: Grant): boolean {
  if (grant.kind === 'credentials') return complainsOf(grant.store, output);
  if (grant.kind === 'variable') return output.includes(grant.name) || complainsOf('registries', output);
  return grant.kind === 'socket' ? output.includes(basename(grant.path)) : WRITE_REFUSED.test(output);
}

function socketDenial(given: string, { confinement }: FailedCommand): Obstacle | undefined {
  // A command's own temp folder is open inside a hidden one.
  if (confinement.writable.some((at) => isWithin(given, at) && !confinement.hidden.some((each) => isWithin(each, at))))
    return undefined;
  if (!existsSync(given) || !statSync(given).isSocket()) return undefined;
  const path = realpathSync(given);
  const isGranted = confinement.grants.some((grant) => grant.kind === 'socket' && grant.path === path);
  if (isGranted || !confinement.hidden.some((folder) => isWithin(path, folder) || isWithin(given, folder)))
    return undefined;
  return { kind: 'denied', message: `The sandbox hides the socket ${path}.`, grant: { kind: 'socket', path } };
}

function writeDenial(
  repo: RepoContext,
  path: string,
  line: string,
  { command, confinement: { grants } }: FailedCommand,
): Obstacle | undefined {
  if (!WRITE_REFUSED.test(line)) return undefined;
  let existing = path;
  let firstMissing: string | undefined;
  for (; !existsSync(existing); existing = dirname(existing)) firstMissing = existing;
  try {
    accessSync(existing, constants.W_OK);
  } catch {
    return undefined;
  }
  // Hiding wins over a grant to write.
  if (credentialPaths(repo, grants).some((store) => isWithin(path, store))) return undefined;
  const makesFolder = firstMissing !== path || /mkdir|director/i.test(line);
  const folder = statSync(existing).isDirectory() ? existing : dirname(existing);
  const narrowest = firstMissing && makesFolder ? firstMissing : folder;
  const opensTooMuch = [homeOf(repo), ...guardedPaths(repo)].some((inner) => isWithin(inner, narrowest));
  const grant: Grant = opensTooMuch ? { kind: 'unconfined', command } : { kind: 'write', path: narrowest };
  return { kind: 'denied', message: `The sandbox refused a write to ${path}.`, grant };
}
