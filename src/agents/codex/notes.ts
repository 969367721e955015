import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';

const notes = z.object({
  server: z.object({ pid: z.number(), started: z.string() }).optional(),
  /** Differs for each server, whose request ids start again from zero. */
  launch: z.string().default(''),
  /** The terminal UI got past its start-up dialogs. */
  ready: z.boolean().default(false),
  /** The person has not trusted the repository in Codex. */
  untrusted: z.boolean().optional(),
  unhooked: z.boolean().optional(),
  /** Every thread that the seat has been on, the present one last. */
  threads: z.array(z.string()).default([]),
  /** The hash of the instructions that those threads were given. */
  instructions: z.string().optional(),
  /** What the threads hold from before this time happened outside the seat. */
  since: z.number().default(0),
  /** Messages that may have been handed to the server and are not yet in its record. */
  sent: z.array(z.string()).default([]),
  /** Prompts that were announced and not yet closed. */
  prompts: z.array(z.string()).default([]),
  /** The last turn whose start was announced. */
  turn: z.string().optional(),
});
type Notes = z.infer<typeof notes>;

/** What the next watcher must know of a seat and cannot learn from Codex. */
export class SeatNotes {
  value: Notes;
  private readonly file: string;

  constructor(privateDir: string) {
    this.file = join(privateDir, 'codex-seat.json');
    // A power cut can leave the file empty. It also ends the server, and a launch starts afresh.
    this.value = notes.parse(JSON.parse((existsSync(this.file) && readFileSync(this.file, 'utf8')) || '{}'));
  }

  /** Synchronous, so that a note is on disk before the act that it records. */
  update(change: Partial<Notes>): void {
    this.value = { ...this.value, ...change };
    writeFileAtomic.sync(this.file, JSON.stringify(this.value), { fsync: false, mode: 0o600 });
  }

  /** Adds an entry to a list, or moves it to the end. */
  add(list: 'threads' | 'sent' | 'prompts', entry: string): void {
    this.update({ [list]: [...this.value[list].filter((other) => other !== entry), entry] });
  }

  remove(list: 'sent' | 'prompts', entry: string): void {
    if (this.value[list].includes(entry)) this.update({ [list]: this.value[list].filter((other) => other !== entry) });
  }
}
