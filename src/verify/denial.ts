import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, normalize } from 'node:path';
import type { Confinement } from '../core/confinement';
import type { Grant, Obstacle } from '../core/verification';
import { isWithin } from '../system/sandbox/mounts';
import { guardedPaths, homeOf } from './confinement';
import type { Site } from './request';

const WRITE_REFUSED = process.platform === 'darwin' ? /EPERM|operation not permitted/i : /EROFS|read-only file system/i;
const CONNECTION = /connect|dial |socket/i;
/** A warning stopped nothing, and an assertion only quotes the words. */
const ONLY_MENTIONED = /\bwarn(ing)?\b|\bassert|\bexpect(ed)?\b/i;
const FAILED_ASSERTION = /AssertionError|assertion .*failed/;
const ABSOLUTE_PATH = /(?<=['"`‘])\/[^'"`’\n]+(?=['"`’])|(?<=^|[\s=(]|unix:\/\/)\/[^\s'"`’:,;()]+/g;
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
export function findDenial(site: Site, failed: FailedCommand): Obstacle | undefined {
  if (failed.confinement.mode !== 'sandbox' || FAILED_ASSERTION.test(failed.output)) return undefined;
  const lines = failed.output.split('\n').filter((line) => line.length < LONGEST_LINE && !ONLY_MENTIONED.test(line));
  const guarded = guardedPaths(site);
  const isOffered = (path: string): boolean =>
    ![...guarded, ...failed.confinement.writable].some((folder) => isWithin(path, folder));
  const denials = lines.flatMap((line) => {
    if (!WRITE_REFUSED.test(line) && !CONNECTION.test(line)) return [];
    const paths = (line.match(ABSOLUTE_PATH) ?? []).map((path) => normalize(path).replace(/\.$/, '')).filter(isOffered);
    // The program that complains comes first on the line, and what it could not reach comes last.
    return paths.flatMap((path) => socketDenial(path, failed) ?? writeDenial(site, path, line, failed) ?? []).slice(-1);
  });
  return denials.length >= (failed.failedTests ?? 0) ? denials[0] : undefined;
}

export function showsRefusal(output: string, grant: Grant): boolean {
  return grant.kind === 'socket' ? output.includes(basename(grant.path)) : WRITE_REFUSED.test(output);
}

function socketDenial(given: string, { confinement }: FailedCommand): Obstacle | undefined {
  if (!existsSync(given) || !statSync(given).isSocket()) return undefined;
  const path = realpathSync(given);
  const isGranted = confinement.grants.some((grant) => grant.kind === 'socket' && grant.path === path);
  if (isGranted || !confinement.hidden.some((folder) => isWithin(path, folder) || isWithin(given, folder)))
    return undefined;
  return { kind: 'denied', message: `The sandbox hides the socket ${path}.`, grant: { kind: 'socket', path } };
}

function writeDenial(site: Site, path: string, line: string, { command }: FailedCommand): Obstacle | undefined {
  if (!WRITE_REFUSED.test(line)) return undefined;
  let existing = path;
  let firstMissing: string | undefined;
  for (; !existsSync(existing); existing = dirname(existing)) firstMissing = existing;
  try {
    accessSync(existing, constants.W_OK);
  } catch {
    return undefined;
  }
  const makesFolder = firstMissing !== path || /mkdir|director/i.test(line);
  const folder = statSync(existing).isDirectory() ? existing : dirname(existing);
  const narrowest = firstMissing && makesFolder ? firstMissing : folder;
  const opensTooMuch = [homeOf(site), ...guardedPaths(site)].some((inner) => isWithin(inner, narrowest));
  const grant: Grant = opensTooMuch ? { kind: 'unconfined', command } : { kind: 'write', path: narrowest };
  return { kind: 'denied', message: `The sandbox refused a write to ${path}.`, grant };
}
