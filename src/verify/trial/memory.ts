import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { checkSchema } from '../../core/contract';
import { readIfPresent } from '../../system/configuration';
import type { RepoContext } from '../repo-context';

const choiceSchema = z.object({
  checks: z.array(checkSchema),
  /** Takes the place of the project's set-up. Empty: there is none. */
  setup: z.string().optional(),
  remark: z.string().optional(),
});
export type Choice = z.infer<typeof choiceSchema>;

const entrySchema = choiceSchema.extend({ until: z.number().optional(), onlyFor: z.string().optional() });
/** Whatever kept the project's own command from passing may have been mended by then. */
const SECOND_BEST_MS = 24 * 60 * 60 * 1000;

/** In the state folder, where no seat or check can write. */
function folderOf({ places }: RepoContext): string {
  return join(places.state, 'chosen-checks');
}

export function recallChoice(repo: RepoContext, stamp: string, base: string): Choice | undefined {
  const entry = entrySchema.safeParse(parse(readIfPresent(join(folderOf(repo), stamp)) ?? '')).data;
  return entry && Date.now() < (entry.until ?? Infinity) && (entry.onlyFor ?? base) === base ? entry : undefined;
}

/** With `onlyFor`, the choice holds for that base commit alone. */
export async function rememberChoice(
  repo: RepoContext,
  stamp: string,
  choice: Choice,
  onlyFor?: string,
): Promise<void> {
  await mkdir(folderOf(repo), { recursive: true, mode: 0o700 });
  const until = choice.remark ? Date.now() + SECOND_BEST_MS : undefined;
  await writeFileAtomic(join(folderOf(repo), stamp), JSON.stringify({ ...choice, until, onlyFor }));
}
