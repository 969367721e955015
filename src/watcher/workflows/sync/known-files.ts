import { dirname } from 'node:path';

/** The last seen version of every file in a folder: those of a commit, and over them what has changed. */
export class KnownFiles {
  private committed: ReadonlyMap<string, string> = new Map();
  private readonly folders = new Set<string>();

  constructor(readonly overlay: Map<string, string | null>) {}

  load(committed: ReadonlyMap<string, string>): void {
    this.committed = committed;
    for (const path of [...committed.keys(), ...this.overlay.keys()]) this.noteFolders(path);
  }

  /** The same versions, told against a newer commit, so that the overlay stays small. */
  rebase(committed: ReadonlyMap<string, string>): void {
    const versions = [...new Set([...this.committed.keys(), ...this.overlay.keys(), ...committed.keys()])].map(
      (path) => [path, this.get(path)] as const,
    );
    this.committed = committed;
    for (const [path, id] of versions) this.set(path, id);
  }

  get(path: string): string | undefined {
    return (this.overlay.has(path) ? this.overlay.get(path) : this.committed.get(path)) ?? undefined;
  }

  set(path: string, id: string | undefined): void {
    if (id === this.committed.get(path)) this.overlay.delete(path);
    else this.overlay.set(path, id ?? null);
    this.noteFolders(path);
  }

  below(folder: string): string[] {
    if (!this.folders.has(folder)) return [];
    return [...this.committed.keys(), ...this.overlay.keys()].filter((path) => path.startsWith(`${folder}/`));
  }

  private noteFolders(path: string): void {
    for (let folder = dirname(path); !this.folders.has(folder); folder = dirname(folder)) this.folders.add(folder);
  }
}
