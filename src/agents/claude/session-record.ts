import { existsSync, type FSWatcher, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../core/json';

/** `shell`: idle, with a command running in the background. `waiting`: a dialog is open. */
const Status = z.object({ status: z.enum(['idle', 'shell', 'busy', 'waiting']) });
export type CliStatus = z.infer<typeof Status>['status'];

/** Claude Code's own note of what its process is doing: the only prompt sign of Esc, which fires no hook. */
export class SessionRecord {
  status: CliStatus | undefined;
  private watcher: FSWatcher | undefined;
  private file: string | undefined;

  constructor(
    private readonly folder: string,
    private readonly onChange: () => void,
  ) {}

  follow(pid: number): void {
    this.file = join(this.folder, `${pid}.json`);
    this.refresh();
  }

  refresh(): void {
    if (!this.file || !existsSync(this.folder)) return;
    this.watcher ??= watch(this.folder, (_event, name) => {
      if (!name || this.file?.endsWith(name)) this.refresh();
    }).on('error', () => this.close());
    // The file is rewritten in place, so a read may find it empty.
    const status = this.read(this.file) ?? this.status;
    if (status === this.status) return;
    this.status = status;
    this.onChange();
  }

  close(): void {
    this.watcher?.close();
    this.file = undefined;
  }

  private read(file: string): CliStatus | undefined {
    try {
      return parseJson(Status, readFileSync(file, 'utf8'))?.status;
    } catch {
      return undefined;
    }
  }
}
