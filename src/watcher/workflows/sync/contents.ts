import { createHash } from 'node:crypto';
import { closeSync, constants, lstatSync, openSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { normalizeText } from '../../../core/text';
import { type GitContext, gitList, tryGit } from '../../../system/git';

export const LARGEST_TEXT_BYTES = 1024 * 1024;

/** One version of a file. Its id is git's id for the same bytes, and is absent if there is no file. */
export interface Version {
  id?: string;
  bytes?: Buffer;
  isFolder?: boolean;
  changedAt?: number;
}

export function versionOf(bytes: Buffer): Version & { id: string } {
  return { id: blobId(bytes, 'sha1'), bytes };
}

function blobId(bytes: Buffer, hash: 'sha1' | 'sha256'): string {
  return createHash(hash).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** Equal but for line endings and a byte order mark. Each way of saving the bytes is hashed, so git need not be asked. */
export function isSameText(id: string | undefined, version: Version): boolean {
  if (id === version.id || !id || !version.bytes) return id === version.id;
  const hash = id.length === 64 ? 'sha256' : 'sha1';
  const text = normalizeText(version.bytes.toString());
  const forms = [text, text.replaceAll('\n', '\r\n')].flatMap((form) => [form, `\uFEFF${form}`]);
  return [version.bytes, ...forms].some((form) => blobId(Buffer.from(form), hash) === id);
}

/** Follows no link: an agent could point one at a file that its sandbox hides. */
export function readVersion(file: string): Version {
  try {
    const stats = lstatSync(file);
    const changedAt = stats.ctimeMs;
    if (realpathSync.native(dirname(file)) !== dirname(file)) return {};
    if (stats.isDirectory()) return { isFolder: true };
    if (stats.isSymbolicLink()) return { ...versionOf(readlinkSync(file, 'buffer')), changedAt };
    const isSandboxPlaceholder = stats.size === 0 && (stats.mode & 0o222) === 0;
    if (!stats.isFile() || isSandboxPlaceholder) return {};
    if (stats.size > LARGEST_TEXT_BYTES) return { id: `${stats.size}-${stats.mtimeMs}`, changedAt };
    const handle = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      return { ...versionOf(readFileSync(handle)), changedAt };
    } finally {
      closeSync(handle);
    }
  } catch {
    return {};
  }
}

/** The id of each file in a commit. */
export async function filesOf(git: GitContext, commit: string, paths: string[] = []): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const entry of await gitList(git, ['--literal-pathspecs', 'ls-tree', '-r', '-z', commit, '--', ...paths])) {
    const tab = entry.indexOf('\t');
    if (entry.startsWith(' blob ', 6)) files.set(entry.slice(tab + 1), entry.slice(12, tab));
  }
  return files;
}

export type Listings = Map<string, WeakRef<ReadonlyMap<string, string>>>;

/** The same for a whole commit. Tasks mostly start from the same one, and share its listing. */
export async function allFilesOf(
  git: GitContext,
  commit: string,
  listings: Listings,
): Promise<ReadonlyMap<string, string>> {
  const files = listings.get(commit)?.deref() ?? (await filesOf(git, commit));
  listings.set(commit, new WeakRef(files));
  return files;
}

/** Keeps the versions that git does not have, in our own folder, so that nothing is written to the repository. */
export class Contents {
  constructor(
    private readonly folder: string,
    private readonly git: GitContext,
  ) {}

  async keep({ id, bytes }: Version): Promise<void> {
    if (id && bytes && !bytes.includes(0)) await writeFile(join(this.folder, id), bytes, { mode: 0o600 });
  }

  /** Empty for no file. Undefined for one that is binary or too large. */
  async text(id: string | undefined): Promise<string | undefined> {
    if (!id) return '';
    const bytes = await readFile(join(this.folder, id)).catch(async () => {
      const { exitCode, stdout } = await tryGit(this.git, ['cat-file', 'blob', id]);
      return exitCode === 0 ? stdout : undefined;
    });
    const isText = bytes && bytes.length <= LARGEST_TEXT_BYTES && !bytes.includes(0);
    return isText ? normalizeText(bytes.toString()) : undefined;
  }

  async keepOnly(ids: Set<string | undefined>): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    for (const name of await readdir(this.folder)) if (!ids.has(name)) await rm(join(this.folder, name));
  }
}
