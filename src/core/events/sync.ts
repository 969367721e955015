import { event, texts } from './common';

export const syncEvents = [
  /** Files that the person had edited, and that the agent may have changed since. */
  event('sync.reclaimed', { paths: texts }),
] as const;
