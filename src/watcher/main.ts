import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { userInfo } from 'node:os';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { lock } from 'proper-lockfile';
import { type ErrorData, errorData, PairWatchError } from '../core/errors';
import { watcherFiles } from '../protocol/wire';
import { withoutMarkers } from '../system/environment';
import { logError } from '../system/log';
import { type Places, placesFor } from '../system/places';
import { behaveAsPlainNode } from '../system/plain-node';
import { readBuild } from '../system/programs';
import { catchUp } from './catch-up';
import { controlServer } from './kernel/control-server';
import { Credentials } from './kernel/credentials';
import { endLeftovers } from './kernel/leftovers';
import { Kernel } from './kernel/watcher';
import { workflows } from './workflows';

/** Long enough for a script's next command to find it still there. */
const LINGER_MS = 3000;

behaveAsPlainNode();
// Machine code for every function that is merely warm takes 4 MB. Hot ones are still compiled.
setFlagsFromString('--no-sparkplug');
// It was meant for this process alone.
delete process.env.MALLOC_TRIM_THRESHOLD_;
const [root = '', commonDir = ''] = process.argv.slice(2);
const repository = { root, commonDir };
const env = withoutMarkers(process.env);

try {
  const places = placesFor(repository, env);
  makePrivateFolder(places.sockets);
  // The listening socket is what marks the one watcher. The lock only covers the moment of taking it over.
  const release = await lock(places.state, {
    lockfilePath: `${places.state}/starting.lock`,
    stale: 5000,
    retries: { retries: 600, factor: 1, minTimeout: 50 },
  });
  const second = await answers(watcherFiles(places).socket);
  await (second ? Promise.resolve() : serve(places)).finally(release);
  await tellStarter();
  if (second) process.exit(0);
} catch (error) {
  if (!(error instanceof PairWatchError)) logError(error);
  await tellStarter(errorData(error));
  process.exit(1);
}

async function serve(places: Places): Promise<void> {
  const files = watcherFiles(places);
  const build = await readBuild(dirname(fileURLToPath(import.meta.url)));
  await endLeftovers(files.pid);
  const watcher = new Kernel(repository, places, new Credentials(files.credentials), workflows, env);
  const hasMoved = await catchUp(watcher);
  let clients = 0;
  let leaving: NodeJS.Timeout | undefined;
  const shutDown = (): never => {
    rmSync(files.pid, { force: true });
    process.exit(0);
  };
  const leaveIfUnneeded = (): void => {
    clearTimeout(leaving);
    if (clients > 0 || !watcher.runner.isIdle) return;
    leaving = setTimeout(shutDown, Math.max(LINGER_MS, watcher.expectedUntil - Date.now()));
  };
  const clientsChanged = (count: number): void => {
    clients = count;
    leaveIfUnneeded();
  };
  await watcher.connections.listen();
  rmSync(files.socket, { force: true });
  await once(controlServer(watcher, { build, clientsChanged, shutDown, hasMoved }).listen(files.socket), 'listening');
  writeFileSync(files.pid, `${process.pid}\n`);
  process.once('SIGTERM', shutDown);

  for (const workflow of workflows) workflow.start?.(watcher);
  watcher.runner.start();
  watcher.store.onChange(leaveIfUnneeded);
  leaveIfUnneeded();
}

/** The folder may lie in the shared /tmp, where another user could have made it first. */
function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { uid } = userInfo();
  if (statSync(folder).uid !== uid || statSync(dirname(folder)).uid !== uid) {
    throw new PairWatchError(
      'prerequisite',
      `${folder} belongs to another user.`,
      'Remove it, or set XDG_STATE_HOME to a short path.',
    );
  }
}

async function answers(socketFile: string): Promise<boolean> {
  if (!existsSync(socketFile)) return false;
  const socket = createConnection(socketFile);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

function tellStarter(error?: ErrorData): Promise<unknown> {
  return new Promise((resolve) => (process.send ? process.send({ error }, resolve) : resolve(undefined)));
}
