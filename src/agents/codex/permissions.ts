import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PairWatchError } from '../../core/errors';
import { shortHash } from '../../system/places';
import { isWithin } from '../../system/sandbox/mounts';
import type { SeatSpec } from '../agent';
import { foldersAboveStart } from '../start-folder';
import type { Settings } from './flags';
import type { OpenedThread } from './protocol';

/** Codex merges profiles of one name from every layer, so ours has a name that a repository's settings cannot know. */
const profileName = (secret: string): string => `pair_watch_${shortHash(secret)}`;
const seatProfile = ({ endpoint }: SeatSpec): string => profileName(endpoint.token);
const READING_PROFILE = profileName(randomUUID());

const GUARDED_NAMES = ['.git', '.agents', '.codex', '.aws'];

/** What a thread may do, in the words of `thread/start` and `thread/settings/update`. */
export interface ThreadPolicy {
  permissions: string;
  approvalPolicy: 'never' | 'untrusted';
  approvalsReviewer: 'user';
}

export const readingPolicy: ThreadPolicy = {
  permissions: READING_PROFILE,
  approvalPolicy: 'never',
  approvalsReviewer: 'user',
};

export function threadPolicy(spec: SeatSpec): ThreadPolicy {
  const { mode } = spec.confinement;
  return {
    permissions: mode === 'sandbox' ? seatProfile(spec) : ':danger-full-access',
    // `untrusted` asks before every edit and command. With no sandbox, `on-request` would ask for nothing.
    approvalPolicy: mode === 'prompts' ? 'untrusted' : 'never',
    approvalsReviewer: 'user',
  };
}

/** Codex drops a profile silently when another setting outranks it. */
export function assertPolicy({ activePermissionProfile }: OpenedThread, { permissions }: ThreadPolicy): void {
  if (activePermissionProfile?.id === permissions) return;
  throw new PairWatchError(
    'prerequisite',
    `Codex did not apply the permission profile ${permissions}, so it was not started.`,
    'Look for a managed Codex configuration that sets the sandbox.',
  );
}

export function seatPermissions(spec: SeatSpec): Settings {
  const { mode, writable, readOnly, hidden, grants } = spec.confinement;
  // Until a thread is given its policy it can only read.
  if (mode !== 'sandbox') return { default_permissions: ':read-only' };
  const granted = (kind: 'write' | 'socket'): string[] =>
    grants.flatMap((grant) => (grant.kind === kind ? grant.path : []));
  // Codex takes every writable path for a folder, and one file among them makes all of its commands fail.
  const write = [...new Set([spec.tempDir, ...writable, ...granted('write')])].filter(
    (path) => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? true,
  );
  // Connecting needs no more than sight of the socket.
  const open = [...granted('socket'), ...write.filter((path) => !hidden.includes(path))];
  // Codex mounts over these names in each writable folder, making and removing them around every command. In a folder
  // that seats share, one would remove what another is mounting. A rule of our own for a name turns that off.
  const shared = write.filter((path) => writable.includes(path) && path !== spec.worktree && path !== spec.tempDir);
  const unguarded = shared.flatMap((folder) => GUARDED_NAMES.map((name) => join(folder, name)));
  const onMac = process.platform === 'darwin';
  const sockets = [spec.worktree, spec.tempDir, ...granted('socket')].map((path) => [path, 'allow']);
  // On macOS an open network opens every socket, ours too. Behind Codex's proxy only the listed ones are open.
  const proxied = { domains: { '*': 'allow' }, allow_local_binding: true, unix_sockets: Object.fromEntries(sockets) };
  return {
    ...profile(seatProfile(spec), spec.readsOnly ? ':read-only' : ':workspace', {
      network: { enabled: true, ...(onMac && proxied) },
      // Codex guards its settings only in folders that are named here, and reads them in each one above its start.
      write: [...write, ...unguarded, ...foldersAboveStart(spec)].filter(
        (path) => !(spec.readsOnly && isWithin(path, spec.worktree)),
      ),
      read: spec.readsOnly ? [...readOnly, spec.worktree] : readOnly,
      hidden: allBut(hidden, open),
    }),
    'features.network_proxy': onMac || undefined,
  };
}

export function readOnlyPermissions(readable: string[], hidden: string[]): Settings {
  const reach = { network: { enabled: false }, write: [], read: [], hidden: allBut(hidden, readable) };
  // Only PATH, HOME and the like.
  return { ...profile(READING_PROFILE, ':read-only', reach), 'shell_environment_policy.inherit': 'core' };
}

interface Reach {
  network: object;
  write: string[];
  read: string[];
  hidden: string[];
}

function profile(name: string, base: string, { network, write, read, hidden }: Reach): Settings {
  const entries = (paths: string[], access: string): string[][] =>
    paths.map((path) => [path === realpathSync('/tmp') || path === '/tmp' ? ':slash_tmp' : path, access]);
  // The sandbox cannot mask a path inside a folder that it has already masked.
  const masks = hidden.filter((path) => !hidden.some((outer) => isBelow(path, outer)));
  const filesystem = Object.fromEntries([
    ...entries(['/tmp'], 'read'),
    ...entries(write, 'write'),
    ...entries(read, 'read'),
    ...entries(masks, 'deny'),
  ]);
  return {
    default_permissions: name,
    [`permissions.${name}`]: { extends: base, network, filesystem },
  };
}

/** Codex cannot reopen a path inside a folder that it denies, so what lies beside that path is denied. */
function allBut(hidden: string[], open: string[]): string[] {
  return hidden.flatMap((path) => {
    if (open.includes(path)) return [];
    if (!open.some((inner) => isBelow(inner, path) && existsSync(inner))) return [path];
    // Denying a link would deny what it leads to.
    const entries = readdirSync(path, { withFileTypes: true }).filter((entry) => !entry.isSymbolicLink());
    const children = entries.map(({ name }) => join(path, name));
    return allBut(children, open);
  });
}

function isBelow(path: string, folder: string): boolean {
  return path !== folder && isWithin(path, folder);
}
