import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Message, SeatSpec } from '../agent';
import { foldersAboveStart, startFolder } from '../start-folder';
import { type LaunchRecord, type SeatFiles, writeJson } from './files';
import type { TimedFact } from './records';
import { configFolder } from './user-settings';

/** Claude Code's own commands that give the model work. The others, such as /logout, act on the CLI. */
const WORKING_COMMANDS = ['init', 'review', 'code-review', 'security-review', 'simplify'];

/** The goal as an argument. One that only looks like a command, such as "/logout shows a blank page", stays text. */
export function promptArgument(goal: string, spec: Pick<SeatSpec, 'worktree' | 'subfolder' | 'env'>): string {
  const projects = [...foldersAboveStart(spec), startFolder(spec)].map((folder) => join(folder, '.claude'));
  const [, name = ''] = /^\/([\w:-]+)(\s|$)/.exec(goal) ?? [];
  const isCommand =
    name.includes(':') ||
    WORKING_COMMANDS.includes(name) ||
    [...projects, configFolder(spec.env)].some((folder) =>
      [`commands/${name}.md`, `skills/${name}/SKILL.md`].some((path) => existsSync(join(folder, path))),
    );
  // A single word could be a subcommand, or "exit".
  return isCommand || /^[^/!].*\s/s.test(goal) ? goal : `Task: ${goal}`;
}

/** Claude Code reads a file that the prompt names in this way, and shows an image as one. */
export function mentions(files: string[] = []): string {
  return files.map((file) => `\n@"${file}"`).join('');
}

/**
 * Only a prompt on the command line counts as the person's own. Claude Code holds it until the SessionStart hook ends,
 * and that hook waits here for the seat's first message, whose remaining text it adds to the context.
 */
export class FirstPrompt {
  private recorded = false;

  constructor(
    private readonly files: SeatFiles,
    private readonly launch: LaunchRecord,
  ) {}

  /** The transcript has yet to show it. */
  get isDue(): boolean {
    return this.launch.firstPrompt !== undefined && !this.recorded;
  }

  /** The message that let it go. */
  get message(): Message | undefined {
    return this.launch.firstMessage;
  }

  /** Lets the prompt go with this message. False if the message must take the usual route. */
  release(message: Message): boolean {
    const { firstPrompt = '', firstMessage = message } = this.launch;
    if (!this.isDue || firstMessage.id !== message.id) return false;
    this.launch.firstMessage = message;
    writeJson(this.files.launch, this.launch);
    const { text } = message;
    const context = text.startsWith(`${firstPrompt}\n`)
      ? text.slice(firstPrompt.length).trim()
      : `[Pair Watch] This is newer than the first prompt, and outranks it.\n\n${text}`;
    writeJson(this.files.firstContext, context);
    return true;
  }

  /** Claude Code has dropped the prompt, as it does with a command that it does not know. */
  abandon(): void {
    Object.assign(this.launch, { firstPrompt: undefined, firstMessage: undefined });
    writeJson(this.files.launch, this.launch);
  }

  /** The transcript shows the prompt as typed. It is the watcher's message, and no further word of the person's. */
  interpret(fact: TimedFact): TimedFact | undefined {
    if (!this.isDue) return fact;
    if (fact.kind === 'turn-began' && fact.by === 'human') return { ...fact, by: 'watcher' };
    if (fact.kind !== 'typed') return fact;
    this.recorded = true;
    return this.message && { at: fact.at, kind: 'delivered', id: this.message.id };
  }
}
