import * as z from 'zod';
import { operation } from './operation';

export const pairEditInput = z.strictObject({
  file_path: z.string().min(1).describe('A file in your working folder.'),
  new_content: z.string().describe('Its whole new text.'),
});

export const PAIR_EDIT =
  'Write a whole file. If the person has edited it since you last saw it, you get their diff and nothing is written.';

const session = z.string().optional().describe('The id of a seat or a chat. All of them if left out.');

export interface SyncStatus {
  /** Whether ordinary chats in this repository have edit sync. */
  chats: boolean;
  sessions: { id: string; folder: string; pending: string[]; problem?: string }[];
}

export const syncOperations = {
  pair_edit: operation<string>()(PAIR_EDIT, ['chat'], pairEditInput),
  sync_status: operation<SyncStatus>()(
    "List the person's edits that each agent has yet to be shown.",
    ['user'],
    z.strictObject({ session }),
  ),
  sync_clear: operation<{ cleared: number }>()(
    'Drop the edits that an agent has yet to be shown.',
    ['user'],
    z.strictObject({ session }),
  ),
  sync_buffer: operation<null>()(
    'Give the unsaved text of a file in the editor, or none once it is saved or discarded.',
    ['user'],
    z.strictObject({ file: z.string(), text: z.string().optional() }),
  ),
};
