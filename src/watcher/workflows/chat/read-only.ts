import type { ToolCall } from '../../../agents/agent';
import { onlyReads } from '../../../audit/shell/readers';
import { realTarget } from '../../../system/files';
import { isWithin } from '../../../system/sandbox/mounts';

/** Whether a call could change one of these folders. A command could, unless it is known only to read. */
export function couldChange({ kind, label, paths }: ToolCall, folders: string[]): boolean {
  if (kind === 'shell') return !onlyReads(label, asksWatcher);
  return paths.some((path) => folders.some((folder) => isInside(path, folder)));
}

/** The watcher holds these to the chat's role. The others act by themselves. */
function asksWatcher([program, ...args]: string[]): boolean {
  return program === 'pair-watch' && !args.some((arg) => /^(audit|demo|install|uninstall|--workspace.*)$/.test(arg));
}

export function isInside(path: string, folder: string): boolean {
  return isWithin(realTarget(path), realTarget(folder));
}
