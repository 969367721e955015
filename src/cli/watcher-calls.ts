import type { Overview } from '../core/views';
import { type Client, connect, locate, WatcherGone, withWatcher } from '../protocol/client';
import type { Input, OperationName, Output } from '../protocol/operations';
import type { Invocation } from './command';

/** Calls an operation, showing the task's steps while it runs. */
export function call<Name extends OperationName>(
  invocation: Invocation,
  name: Name,
  input: Input<Name>,
  task?: string,
): Promise<Output<Name>> {
  return withWatcher(invocation, async (client) => {
    if (task && !invocation.json)
      await client.watch(({ tasks }) => invocation.progress(tasks.find(({ id }) => id === task)?.step ?? ''));
    return client.call(name, input);
  });
}

/** A repository in which Pair Watch was never used gets no watcher just to be told so. */
export async function readOverview(invocation: Invocation): Promise<Overview & { watcher: { pid: number } | null }> {
  const address = await locate(invocation);
  if (!address.used) return { watcher: null, tasks: [], seats: [], decisions: [] };
  const client = await connect(invocation, address);
  return { watcher: { pid: client.pid }, ...(await client.call('status', {}).finally(client.close)) };
}

/** Shows `look` each overview until it returns a value. A watcher that dies meanwhile is started again. */
export async function follow<Value>(
  invocation: Invocation,
  look: (overview: Overview, client: Client) => Value | undefined,
  signal?: AbortSignal,
): Promise<Value | undefined> {
  for (;;) {
    const client = await connect(invocation);
    const outcome = await new Promise<{ value?: Value } | undefined>((resolve, reject) => {
      const listener = (overview: Overview): void => {
        try {
          const value = look(overview, client);
          if (value !== undefined || signal?.aborted) resolve({ value });
        } catch (error) {
          reject(error);
        }
      };
      signal?.addEventListener('abort', () => resolve({}));
      client.closed.then(() => resolve(undefined));
      client.watch(listener).catch((error) => (error instanceof WatcherGone ? resolve(undefined) : reject(error)));
    }).finally(client.close);
    if (outcome) return outcome.value;
  }
}
