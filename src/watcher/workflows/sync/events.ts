import * as z from 'zod';
import { event, text, texts } from '../../../core/events/common';

export const syncEvents = [
  /** Files that the person had edited, and that the agent may have changed since. */
  event('sync.reclaimed', { paths: texts }),
  /** The person's lines that a file now lacks. It replaces what was said of that file before. */
  event('sync.overwritten', { path: text, lines: texts }),
  z.object({ type: z.literal('sync.joined'), session: text, folder: text, transcript: text }),
] as const;

declare module '../../../core/events' {
  interface EventLists {
    sync: typeof syncEvents;
  }
}
