import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { userPlaces } from '../../src/system/places';

const platform = `${process.platform}-${process.arch}`;
/** The makers' native binaries. They are run without their Node launchers, which favours them. */
const packages = {
  ccmanager: [`@kodaikabasawa/ccmanager-${platform}`, '4.4.3'],
  ccusage: [`@ccusage/ccusage-${platform}`, '20.0.24'],
};

/** Installs a peer into the user's cache folder, once, and gives the path of its program. */
export async function peerProgram(name: keyof typeof packages): Promise<string> {
  const [id, version] = packages[name];
  const folder = join(`${userPlaces(process.env).cacheRoot}-bench`, `${name}-${version}`);
  const program = join(folder, 'node_modules', id, 'bin', name);
  if (!existsSync(program)) {
    mkdirSync(folder, { recursive: true });
    await execa('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', `${id}@${version}`]);
    chmodSync(program, 0o755);
  }
  return program;
}
