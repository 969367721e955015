import { readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { changeSchema } from './queue';

const memorySchema = z.object({
  at: z.number(),
  /** The commit that holds every file not in `overlay`. */
  base: z.string(),
  overlay: z.array(z.tuple([z.string(), z.string().nullable()])),
  buffers: z.array(z.tuple([z.string(), z.object({ id: z.string(), over: z.string().optional() })])),
  queues: z.array(z.tuple([z.string(), z.array(changeSchema)])),
  /** An agent or the watcher was writing. */
  busy: z.boolean(),
  background: z.array(z.number()),
  epoch: z.string(),
});

/** What a tracker knew when it was last saved. */
export type Memory = z.infer<typeof memorySchema>;

/** Without it, tracking starts afresh from the files as they are. */
export function loadMemory(file: string): Memory | undefined {
  try {
    return memorySchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
}

export function saveMemory(file: string, memory: Memory): void {
  writeFileAtomic.sync(file, JSON.stringify(memory), { mode: 0o600, fsync: false });
}
