import { text } from 'node:stream/consumers';
import { normalizeText } from '../core/text';

/** The words of a command line as one text. A lone `-` reads standard input. */
export async function textOf(words: string[]): Promise<string> {
  const given = words.join(' ');
  return given === '-' ? normalizeText(await text(process.stdin)).trimEnd() : given;
}
