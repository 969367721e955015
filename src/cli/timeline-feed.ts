import type { TimelineEntry } from '../core/views';
import type { Client } from '../protocol/client';

/** Hands each new entry of a task's timeline to `show`, once and in order. Call the result when the task may have changed. */
export function timelineFeed(
  task: string,
  show: (entry: TimelineEntry) => unknown,
  since = 0,
): (call: Client['call']) => Promise<void> {
  let seen = 0;
  let queue = Promise.resolve();
  return (call) => {
    const next = queue.then(async () => {
      const { timeline } = await call('log', { task });
      for (const entry of timeline.slice(seen)) if (entry.at >= since) await show(entry);
      seen = timeline.length;
    });
    queue = next.catch(() => {});
    return next;
  };
}
