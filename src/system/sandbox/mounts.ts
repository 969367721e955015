import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Confinement } from '../../core/confinement';

export interface Mount {
  path: string;
  access: 'write' | 'read' | 'hidden' | 'scratch';
  isFolder: boolean;
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Real paths that exist, outermost first, so that the rule for the innermost path wins. */
export async function mountsFor(confinement: Confinement, scratch: string[]): Promise<Mount[]> {
  const sockets = confinement.grants.flatMap((grant) => (grant.kind === 'socket' ? [grant.path] : []));
  // For one and the same path, the later entry wins.
  const wanted = [
    ['write', confinement.writable],
    ['read', confinement.readOnly],
    ['hidden', confinement.hidden],
    ['scratch', scratch],
    ['write', sockets],
  ] as const;
  const found = await Promise.all(wanted.flatMap(([access, paths]) => paths.map((path) => mountAt(path, access))));
  const byPath = new Map(found.flatMap((mount) => (mount ? [[mount.path, mount] as const] : [])));
  return [...byPath.values()].sort((a, b) => a.path.length - b.path.length);
}

async function mountAt(given: string, access: Mount['access']): Promise<Mount | undefined> {
  const path = await realpath(given).catch(() => undefined);
  const stats = path === undefined ? undefined : await stat(path).catch(() => undefined);
  return path !== undefined && stats ? { path, access, isFolder: stats.isDirectory() } : undefined;
}

/** Others write in the destination, and a link there could lead our copy anywhere. */
export async function staysInside(folder: string, destination: string): Promise<boolean> {
  if (!existsSync(folder)) return staysInside(dirname(folder), destination);
  return isWithin(await realpath(folder), await realpath(destination));
}
