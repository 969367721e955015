import { parse } from 'shell-quote';
import which from 'which';
import type { Environment } from '../system/environment';

/** Only these are looked for. Any other word may be the shell's own, or something that set-up installs. */
const TOOLCHAINS =
  /^(npm|npx|pnpm|yarn|bun|node|deno|python3?|uv|poetry|hatch|pdm|cargo|go|cmake|ctest|make|just|task|meson|bazel|mvn|gradle|dotnet|bundle|rake|rspec|composer|php|mix|swift|dart|flutter|zig|sbt|stack|cabal)$/;

/** The programs that these commands start and that are not on PATH. */
export function missingTools(commands: (string | undefined)[], { PATH }: Environment): string[] {
  const programs = commands.flatMap((command = '') => {
    // A command that changes its own PATH finds its programs elsewhere.
    if (/(?<!\w)PATH=|\bsource |\$[{(]/.test(command)) return [];
    const words = parse(command).filter((word) => typeof word !== 'string' || !/^\w+=/.test(word));
    return words.filter((word, at): word is string => typeof word === 'string' && typeof words[at - 1] !== 'string');
  });
  return [...new Set(programs)].filter(
    (name) => TOOLCHAINS.test(name) && !which.sync(name, { path: PATH, nothrow: true }),
  );
}

export function describeMissing(tools: string[]): string {
  return `${tools.join(' and ')} ${tools.length > 1 ? 'are' : 'is'} not installed, or not on PATH.`;
}
