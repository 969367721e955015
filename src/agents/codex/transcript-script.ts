import { detached } from '../transcript/values';

const COMMAND =
  /\bcmd["']?\s*:\s*(?:"((?:[^"\\\n]+(?![^"\\\n])|\\.)*)"|'((?:[^'\\\n]+(?![^'\\\n])|\\.)*)'|`((?:[^`\\]+(?![^`\\])|\\.)*)`)/gs;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
const LONGEST_SCRIPT = 200_000;

/**
 * The shell commands written out in a code-mode script. One that builds its commands as it runs is given whole if
 * `orWhole`, so that what it names is not taken for never having run.
 */
export function scriptCommands(script: string, orWhole: boolean): string[] {
  const source = script.slice(0, LONGEST_SCRIPT);
  const sites = source.split('tools.exec_command(').length - 1;
  if (sites === 0) return [];
  const commands = [...source.matchAll(COMMAND)].map(([, double, single, template]) =>
    unescaped(double ?? single ?? template ?? ''),
  );
  return [...commands, ...(orWhole && commands.length < sites ? [source] : [])].map(detached);
}

function unescaped(literal: string): string {
  return literal.replace(/\\(?:u([\da-fA-F]{4})|(.))/gs, (_escape, code: string | undefined, letter: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter] ?? letter),
  );
}
