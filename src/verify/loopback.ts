import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Grant } from '../core/verification';
import type { Environment } from '../system/environment';
import type { Site } from './request';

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

/**
 * A sandbox with a network of its own admits a granted port only through its proxy, which a database client cannot
 * use. This has bash put the port on the sandbox's loopback before each command. Elsewhere it does nothing.
 */
export async function portRelay({ places, env }: Site, grants: Grant[]): Promise<Environment> {
  const ports = grants.flatMap((grant) => (grant.kind === 'port' ? grant.port : []));
  if (ports.length === 0 || process.platform !== 'linux') return {};
  const script = `if [[ $SANDBOX_RUNTIME && ! $PAIR_WATCH_RELAYING && $HTTP_PROXY =~ ^http://((.+)@)?[^:]+:([0-9]+) ]]; then
  export PAIR_WATCH_RELAYING=1
  (
    proxy="proxyport=\${BASH_REMATCH[3]}\${BASH_REMATCH[2]:+,proxyauth=\${BASH_REMATCH[2]}}"
    for port in ${ports.join(' ')}; do
      socat "TCP4-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr" "PROXY:127.0.0.1:127.0.0.1:$port,$proxy" &
      for _ in {1..200}; do grep -q ":$(printf %04X "$port") 0*:0000 0A" /proc/net/tcp && break; sleep 0.01; done
    done
  ) </dev/null >/dev/null 2>&1
fi
[[ ! $PAIR_WATCH_BASH_ENV ]] || . "$PAIR_WATCH_BASH_ENV"
`;
  // Shells outside the sandbox read it too, so it lies where no seat can write.
  const file = join(places.cache, 'port-relay.bash');
  await writeFileAtomic(file, script, { fsync: false });
  return { BASH_ENV: file, PAIR_WATCH_BASH_ENV: env.BASH_ENV === file ? '' : (env.BASH_ENV ?? '') };
}
