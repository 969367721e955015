import picomatch from 'picomatch';
import type { FileChange } from '../core/audit';
import { withoutPosition } from './prose/mentions';

/** A path as a report gives it, made relative to the repository where it lies in one of these roots. */
export function relativePath(written: string, roots: string[]): string {
  const path = written.normalize().trim().replaceAll('\\', '/');
  const root = roots.find((folder) => path.startsWith(`${folder}/`));
  return path.slice(root ? root.length + 1 : 0).replace(/^(?:\.\/)+|\/$/g, '');
}

export function isOutside(path: string): boolean {
  return /^(?:[/~$]|\.\.\/|[A-Za-z]:\/)/.test(path);
}

/** Finds paths by the ways in which people name them: in full, by their end, by a folder or by a glob. */
export class PathIndex<Item> {
  private readonly byName = new Map<string, Item[]>();
  private readonly exact = new Map<string, Item>();

  constructor(entries: (readonly [path: string, item: Item])[]) {
    for (const [path, item] of entries) {
      this.exact.set(path.normalize(), item);
      const parts = path.normalize().toLowerCase().split('/');
      const names = parts.flatMap((_, from) =>
        parts.slice(from).map((__, count) => parts.slice(from, from + count + 1).join('/')),
      );
      // Imports, and people, leave the extension out.
      const bare = parts.map((_, from) =>
        parts
          .slice(from)
          .join('/')
          .replace(/(?<=[^/])\.\w+$/, ''),
      );
      for (const name of new Set([...names, ...bare])) {
        const items = this.byName.get(name) ?? [];
        this.byName.set(name, items);
        items.push(item);
      }
    }
  }

  at(path: string): Item | undefined {
    return this.exact.get(path);
  }

  find(path: string): Item[] {
    const found = this.byName.get(path.toLowerCase());
    if (found) return found;
    if (isOutside(path)) {
      // Written on another machine or in another checkout.
      const parts = path.split('/');
      const item = parts.map((_, from) => this.exact.get(parts.slice(from).join('/'))).find(Boolean);
      return item ? [item] : [];
    }
    if (!/[*{]/.test(path)) return [];
    const matches = picomatch([path, `**/${path}`, `**/${path}/**`], { dot: true });
    return [...this.exact].filter(([name]) => matches(name)).map(([, item]) => item);
  }
}

export function indexChanges(changes: FileChange[]): PathIndex<FileChange> {
  return new PathIndex(
    changes.flatMap((change) =>
      [change.oldPath, change.path].flatMap((path) => (path ? [[path, change] as const] : [])),
    ),
  );
}

/** The changes that an entry of a structured file list stands for. A bare name does not stand for a file in a folder. */
export function listedChanges(entry: string, roots: string[], index: PathIndex<FileChange>): FileChange[] {
  const exact = index.at(entry) ?? index.at(relativePath(entry, roots));
  if (exact) return [exact];
  return entry.split(/ (?:->|→|=>) /).flatMap((part) => {
    const path = relativePath(withoutPosition(part.replace(/ \([^()]*\)$|`/g, '')), roots);
    const covers = (name = ''): boolean => isOutside(path) || /[*{]/.test(path) || `${name}/`.startsWith(`${path}/`);
    return index.find(path).filter((change) => covers(change.path) || covers(change.oldPath));
  });
}
