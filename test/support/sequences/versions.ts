import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { writeFiles } from '../repository';
import { contentFor } from './repository';

const MARK = /mark-\d{4}/g;

/** The model: the last version that anyone wrote of each file, known by a mark that only that version has. */
export class Versions {
  readonly personLines = new Set();
  private count = 0;
  private readonly last = new Map<string, string>();

  next(path, flaw = '') {
    return contentFor(path, `mark-${String(++this.count).padStart(4, '0')}`, flaw);
  }

  write(folder, path, flaw = '') {
    const content = this.next(path, flaw);
    for (const line of content.trim().split('\n')) this.personLines.add(line);
    writeFiles(folder, { [path]: content });
    this.noteIfWritten(folder, path, content);
  }

  /** A seat's write may have been refused, and then the version before it is still the last. */
  noteIfWritten(folder, path, content) {
    const [mark] = content.match(MARK);
    const file = join(folder, path);
    if (existsSync(file) && readFileSync(file, 'utf8').includes(mark)) this.last.set(file, mark);
  }

  /** For a file that its author removes on purpose. */
  forget(folder, path) {
    this.last.delete(join(folder, path));
  }

  /** Files whose last version is not in place, under a ref or in the trash. Each is told once. */
  lost({ root, env, places }) {
    const moved = [...this.last].filter(
      ([file, mark]) => !existsSync(file) || !readFileSync(file, 'utf8').includes(mark),
    );
    if (moved.length === 0) return [];
    const search = `{ git rev-list --objects --all $(git stash list --format=%H) | cut -d' ' -f1 | git cat-file --batch; grep -rah mark- "$1"; } 2>/dev/null`;
    const { stdout } = execaSync('sh', ['-c', search, '-', places.trash], {
      cwd: root,
      env,
      extendEnv: false,
      reject: false,
    });
    const lost = moved.filter(([, mark]) => !stdout.includes(mark));
    for (const [file] of lost) this.last.delete(file);
    return lost.map(([file, mark]) => `${file} (${mark})`);
  }
}
