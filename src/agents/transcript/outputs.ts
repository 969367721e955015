// Only the end of the newest commands' output is kept. Decoding it as it passes would mostly be wasted, so its place is
// noted, and what is still wanted is fetched when the file has been read.
import type { CommandFact } from '../../core/transcript';
import { withDescriptor } from '../../system/files';
import { Span } from './bytes';
import { detached, parseFields, text } from './values';

export const TAIL_CHARACTERS = 2000;
const SPACE = 32;

export type UnreadOutputs = Map<CommandFact, Span>;

/** The end of the JSON string between `start` and `end` of the line at `offset`. */
export function tailSpan(line: Buffer, offset: number, start: number, end: number): Span {
  const wanted = end - 2 * TAIL_CHARACTERS;
  // A space is never part of an escape or of a longer character, so the string may be cut there.
  return new Span(offset + (wanted <= start ? start : Math.max(start, line.lastIndexOf(SPACE, wanted))), offset + end);
}

export function tailOf(output: string): string {
  return output.length > TAIL_CHARACTERS ? detached(output.slice(-TAIL_CHARACTERS)) : output;
}

export function setOutput(unread: UnreadOutputs, command: CommandFact, output: Span | string | undefined): void {
  if (output instanceof Span) unread.set(command, output);
  else {
    unread.delete(command);
    command.outputTail = output && tailOf(output);
  }
}

export function fetchOutputs(file: string, unread: UnreadOutputs): void {
  withDescriptor(file, (descriptor) => {
    for (const [command, span] of unread)
      setOutput(unread, command, text(parseFields(`{"tail":"${span.read(descriptor)}"}`)?.tail));
  });
}
