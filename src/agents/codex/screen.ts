export type Screen =
  { kind: 'composer' } | { kind: 'dialog'; title: string; options: string[]; selected: number } | { kind: 'unknown' };

const OPTION = /^\s*(›)?\s*(\d+)\. (.+?)(?:\s{2,}.*)?$/;

/** The cursor mark that comes last belongs to what takes the keys. Those above it are earlier messages. */
export function readScreen(text: string): Screen {
  const lines = text.split('\n');
  const cursor = lines.findLastIndex((line) => /^\s*›/.test(line));
  const cursorLine = lines[cursor] ?? '';
  const number = OPTION.exec(cursorLine)?.[2];
  if (!number) {
    const isLoading =
      lines
        .slice(0, cursor)
        .findLast((line) => /\w/.test(line))
        ?.trim() === 'Resuming session…';
    return cursorLine.startsWith('›') && !isLoading ? { kind: 'composer' } : { kind: 'unknown' };
  }
  const first = lines.findLastIndex((line, index) => index <= cursor && OPTION.exec(line)?.[2] === '1');
  return {
    kind: 'dialog',
    title:
      lines
        .slice(0, first)
        .find((line) => /\w/.test(line))
        ?.trim() ?? '',
    options: lines.slice(first).flatMap((line) => OPTION.exec(line)?.[3] ?? []),
    selected: Number(number) - 1,
  };
}
