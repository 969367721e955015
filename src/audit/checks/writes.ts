import type { CommandFact, EditFact } from '../../core/transcript';
import { type Step, stepsOf } from './commands';

const LONGEST_PATH = 4096;

/** What the session plainly wrote through the shell, with each path as the command gives it. */
export function shellWrites(commands: CommandFact[]): EditFact[] {
  return commands
    .filter(({ outcome, scripted, command }) => outcome === 'ok' && !scripted && />|\b(?:sed|mv)\b/.test(command))
    .flatMap(({ command, file, line, time }) => {
      const steps = stepsOf(command);
      // The exit code speaks only for the last steps.
      const from = steps.slice(0, -1).findLastIndex(({ next }) => next !== '&&') + 1;
      return steps.slice(from).flatMap((step) => written(step).map((path) => ({ file, line, time, path })));
    });
}

function written({ words, output }: Step): string[] {
  const inPlace = words[0] === 'sed' && words.some((word) => /^-\w*i/.test(word));
  const moves = words[0] === 'mv' || (words[0] === 'git' && words[1] === 'mv');
  // A move from a backup undoes an experiment.
  const restores = moves && /^\/tmp|\.(?:bak|orig)$/.test(words.at(-2) ?? '');
  const target = inPlace || (moves && !restores) ? words.at(-1) : output;
  return target && target.length < LONGEST_PATH && !/^\/(?:dev|proc)\/|\.(?:log|out)$/.test(target) ? [target] : [];
}
