import type { Folding, Task } from './types';

/** Wraps reducers of a part that only some tasks have. */
export function reducersOf<Name extends keyof Task>(name: Name) {
  return <Event>(reduce: (part: NonNullable<Task[Name]>, event: Event, into: Folding) => void) =>
    (event: Event, into: Folding): void => {
      const part = into.task[name];
      if (!part) throw new Error(`task ${into.task.id} is not a ${name}`);
      reduce(part, event, into);
    };
}
