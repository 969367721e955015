// Finds places in a JSON string by its bytes, so that a long one need not be decoded.
import { TAIL_CHARACTERS } from './format';

const BACKSLASH = 92;

/** The offset of the closing quote. */
export function stringEnd(line: Buffer, start: number): number {
  for (let at = line.indexOf(34, start); at !== -1; at = line.indexOf(34, at + 1)) {
    let backslashes = 0;
    while (line[at - 1 - backslashes] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return line.length;
}

/** A space is never part of an escape or of a longer character, so the string may be cut there. */
export function tailStart(line: Buffer, start: number, end: number): number {
  const wanted = end - 2 * TAIL_CHARACTERS;
  return wanted <= start ? start : Math.max(start, line.lastIndexOf(32, wanted));
}
