import type { Confinement } from '../../core/confinement';
import { PairWatchError } from '../../core/errors';
import type { Settings } from './flags';
import type { OpenedThread } from './protocol';

const PROFILE = 'pair_watch';

/** What a thread may do, in the words of `thread/start` and `thread/settings/update`. */
export interface ThreadPolicy {
  permissions: string;
  approvalPolicy: 'never' | 'untrusted';
  approvalsReviewer: 'user';
}

export function threadPolicy(mode: Confinement['mode']): ThreadPolicy {
  return {
    permissions: mode === 'sandbox' ? PROFILE : ':danger-full-access',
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

export function seatPermissions({ mode, writable, readOnly, hidden, grants }: Confinement, own: string[]): Settings {
  // Until a thread is given its policy it can only read.
  if (mode !== 'sandbox') return { default_permissions: ':read-only' };
  const granted = (kind: 'write' | 'socket'): string[] =>
    grants.flatMap((grant) => (grant.kind === kind ? grant.path : []));
  const sockets = granted('socket');
  return profile(':workspace', {
    network: true,
    write: [...own, ...writable, ...granted('write')],
    // Connecting needs no more than sight of the socket.
    read: [...readOnly, ...sockets.filter((socket) => hidden.some((folder) => isInside(socket, folder)))],
    hidden: hidden.filter((path) => !sockets.includes(path)),
  });
}

export function readOnlyPermissions(read: string[], hidden: string[]): Settings {
  return profile(':read-only', { network: false, write: [], read, hidden });
}

interface Reach {
  network: boolean;
  write: string[];
  read: string[];
  hidden: string[];
}

function profile(base: string, { network, write, read, hidden }: Reach): Settings {
  const open = [...write, ...read];
  // The sandbox cannot mask a path inside a folder that it has already masked.
  const isMasked = (path: string): boolean =>
    hidden.some((outer) => isInside(path, outer) && !open.some((way) => isInside(way, outer) && isInside(path, way)));
  const entries = (paths: string[], access: string): string[][] =>
    paths.map((path) => [path === '/tmp' ? ':slash_tmp' : path, access]);
  const filesystem = Object.fromEntries([
    ...entries(['/tmp'], 'read'),
    ...entries(write, 'write'),
    ...entries(read, 'read'),
    ...entries(
      hidden.filter((path) => !isMasked(path)),
      'deny',
    ),
  ]);
  return {
    default_permissions: PROFILE,
    [`permissions.${PROFILE}`]: { extends: base, network: { enabled: network }, filesystem },
  };
}

function isInside(path: string, folder: string): boolean {
  return path.startsWith(`${folder}/`);
}
