import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

// A repository's folders are named by a key, which is first made from its path. The repository then carries the key,
// so that its tasks follow it when it is moved, and its state folder names it, so that a copy does not share them.

const KEY_FILE = 'pair-watch-key';
const OWNER_FILE = 'repository';
const CHECKOUT_FILE = 'checkout';

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}

export function repositoryKey(commonDir: string, stateRoot: string): string {
  const ownerOf = (key: string): string | undefined => read(join(stateRoot, key, OWNER_FILE));
  const isTaken = (key: string): boolean => {
    const owner = ownerOf(key);
    return owner !== undefined && owner !== commonDir && carriedKey(owner) === key;
  };
  const carried = carriedKey(commonDir);
  if (carried && ownerOf(carried) && !isTaken(carried)) return carried;
  const name = basename(basename(commonDir) === '.git' ? dirname(commonDir) : commonDir);
  for (let seed = commonDir; ; seed += '+') {
    const key = `${name.replace(/[^\w-]/g, '_').slice(0, 20)}-${shortHash(seed)}`;
    if (!isTaken(key)) return key;
  }
}

/** Ties a repository and its state folder together. */
export function claimKey({ commonDir, root }: { commonDir: string; root: string }, state: string): void {
  writeFileSync(join(state, CHECKOUT_FILE), `${root}\n`);
  writeFileSync(join(state, OWNER_FILE), `${commonDir}\n`);
  writeFileSync(join(commonDir, KEY_FILE), `${basename(state)}\n`);
}

/** A checkout of each repository that has a state folder. One that was moved is here again once it has been used. */
export function checkoutsOnRecord(stateRoot: string): string[] {
  const keys = existsSync(stateRoot) ? readdirSync(stateRoot) : [];
  return keys.flatMap((key) => {
    const commonDir = read(join(stateRoot, key, OWNER_FILE));
    if (!commonDir || carriedKey(commonDir) !== key) return [];
    return basename(commonDir) === '.git' ? dirname(commonDir) : (read(join(stateRoot, key, CHECKOUT_FILE)) ?? []);
  });
}

export function carriedKey(commonDir: string): string | undefined {
  return read(join(commonDir, KEY_FILE))?.match(/^[\w-]+$/)?.[0];
}

function read(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, 'utf8').replace(/\n$/, '') : undefined;
}
