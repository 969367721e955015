import type { Configuration } from '../../core/settings';
import type { Task } from '../../core/state';

/** What the repository's settings file would have us run. */
export function namedCommands({ settings }: Configuration): string[] {
  return [settings.setup ?? [], settings.teardown ?? [], settings.checks?.map(({ command }) => command) ?? []].flat();
}

/** The person has trusted the folder, in a CLI or with us, or its settings name nothing to run. */
export function isTrusted(task: Task, configuration: Configuration): boolean {
  const inCli = task.seats.some(({ ready, untrusted }) => ready && !untrusted);
  return inCli || configuration.own.trusted === true || namedCommands(configuration).length === 0;
}

/** Set-up has begun or is over. From then on seats get their messages, and read while it runs. */
export function hasBegun(task: Task, configuration: Configuration): boolean {
  return task.setup.done || (task.seats.some(({ ready }) => ready) && isTrusted(task, configuration));
}
