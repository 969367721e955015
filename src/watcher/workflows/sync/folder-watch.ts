import { type FSWatcher, watch } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { PairWatchError } from '../../../core/errors';
import { logError } from '../../../system/log';

/** On Linux, Node's recursive watch takes a kernel watch for every file, ignored ones too. One for each folder is enough. */
const BY_FOLDER = process.platform === 'linux';

/** Reports every path that changes in a tree. It costs nothing while none does. */
export class FolderWatch {
  private readonly watchers = new Map<string, FSWatcher>();
  private closed = false;

  constructor(
    private readonly root: string,
    private readonly withoutIgnored: (paths: string[]) => Promise<string[]>,
    private readonly changed: (path: string) => void,
  ) {}

  /** Watches a folder ('' is the root) and those below it, and lists their files. Other repositories are left out. */
  async add(folder: string): Promise<string[]> {
    const files: string[] = [];
    for (let level = [folder]; level.length > 0; ) {
      const below: string[] = [];
      for (const each of level) {
        if (BY_FOLDER || each === '') this.watch(each);
        const entries = await readdir(join(this.root, each), { withFileTypes: true }).catch(() => []);
        if (each && entries.some(({ name }) => name === '.git')) this.remove(each);
        else for (const entry of entries) (entry.isDirectory() ? below : files).push(child(each, entry.name));
      }
      level = await this.withoutIgnored(below);
    }
    return files;
  }

  /** '' removes all. */
  remove(folder: string): void {
    for (const [path, watcher] of this.watchers) {
      if (folder && path !== folder && !path.startsWith(`${folder}/`)) continue;
      watcher.close();
      this.watchers.delete(path);
    }
  }

  close(): void {
    this.closed = true;
    this.remove('');
  }

  private watch(folder: string): void {
    if (this.closed) return;
    const earlier = this.watchers.get(folder);
    try {
      const watcher = watch(join(this.root, folder), { recursive: !BY_FOLDER, persistent: false });
      watcher.on('change', (_, name) => name && this.changed(child(folder, String(name)))).on('error', logError);
      this.watchers.set(folder, watcher);
    } catch (error) {
      if (!/^(ENOSPC|EMFILE)$/.test((error as NodeJS.ErrnoException).code ?? '')) return;
      throw new PairWatchError(
        'prerequisite',
        'The system has no file watches left.',
        'Raise fs.inotify.max_user_watches, or add large folders to the "ignore" setting.',
      );
    }
    earlier?.close();
  }
}

function child(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}
