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

/** Seats get their messages once set-up has begun, and read while it runs. That needs hooks that can hold a command. */
export function mayBeTold(task: Task, configuration: Configuration): boolean {
  const canBeHeld = task.seats.every(({ ready, chat, unhooked }) => ready && !chat && !unhooked);
  return task.setup.done || (task.seats.length > 0 && canBeHeld && isTrusted(task, configuration));
}
