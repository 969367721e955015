import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Confinement } from '../core/confinement';
import type { Environment } from '../system/environment';
import relayScript from './port-relay.bash';
import type { RepoContext } from './repo-context';
import { portsFolder } from './shared-ports';

/** In the kernel's tables: a socket that listens on 127.0.0.1 or on every address. */
const LISTENER = /^ *\d+: (?:0100007F|0+):(\w{4}) \S+ 0A /gm;
const REFUSED = /refused|(failed to|could ?n.t|could not|can.t) (connect|reach)/i;
const LOOPBACK = /localhost|127\.0\.0\.1/;

/** The ports that answer on this machine's loopback. Only on Linux does a sandbox have another. The kernel takes some 15 ms. */
export async function listeningPorts(): Promise<Set<number>> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  const rows = tables.join('').matchAll(LISTENER);
  return new Set([...rows].map(([, port = '']) => Number.parseInt(port, 16)));
}

/** Numbers that may be ports, on the lines that tell of a refused loopback connection. */
export function refusedPorts(output: string): number[] {
  const lines = output.split('\n').filter((line) => REFUSED.test(line) && LOOPBACK.test(line));
  return lines.flatMap((line) => line.match(/\b\d{4,5}\b/g) ?? []).map(Number);
}

/** Has a sandbox with a network of its own run port-relay.bash before each command. Only Linux has such a sandbox. */
export async function portRelay(
  { places }: RepoContext,
  { mode, grants }: Confinement,
  tempDir: string,
): Promise<Environment> {
  if (mode !== 'sandbox' || process.platform !== 'linux') return {};
  const file = join(places.cache, 'port-relay.bash');
  await mkdir(places.cache, { recursive: true, mode: 0o700 });
  await writeFileAtomic(file, relayScript, { fsync: false });
  return {
    PAIR_WATCH_RELAY: file,
    PAIR_WATCH_PORTS: portsFolder(tempDir),
    PAIR_WATCH_GRANTED_PORTS: grants.flatMap((grant) => (grant.kind === 'port' ? grant.port : [])).join(' '),
  };
}
