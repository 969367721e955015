import { type Command, readScript } from './script';

const READERS =
  /^(cat|head|tail|wc|ls|pwd|cd|echo|grep|nl|cut|tr|diff|cmp|stat|du|which|jq|basename|dirname|realpath|true|false|test|printf|sleep)$/;
const GIT_READERS =
  /^(status|diff|log|show|blame|grep|shortlog|describe|ls-files|ls-tree|cat-file|rev-parse|rev-list|merge-base|for-each-ref)$/;
/** Programs that only read, unless they are given one of these. */
const WRITING_FLAGS: Record<string, RegExp> = {
  find: /^-(delete|exec|ok|fprint|fls)/,
  rg: /^--(pre\b|hostname-bin)/,
  sort: /^(-\w*o|--o|--compress)/,
  tree: /^-\w*[oR]/,
  uniq: /^[^-]/,
  git: /^(--output|--op|-O)/,
};

/** Whether a shell script surely writes nothing. In doubt it does. `isHarmless` may vouch for further programs. */
export function onlyReads(script: string, isHarmless?: (words: string[]) => boolean): boolean {
  const { commands, plain } = readScript(script);
  return plain && commands.every((command) => isReader(command) || (!command.output && !!isHarmless?.(command.words)));
}

export function isReader({ words: [program, ...args], output }: Command): boolean {
  if (output !== undefined) return false;
  if (program === undefined || READERS.test(program)) return true;
  if (program === 'sed')
    return args[0] === '-n' && /^[\d,$p;]+$/.test(args[1] ?? '') && !args.slice(1).some((arg) => arg.startsWith('-'));
  const writing = Object.hasOwn(WRITING_FLAGS, program) && WRITING_FLAGS[program];
  if (!writing || args.some((arg) => writing.test(arg))) return false;
  if (program !== 'git') return true;
  const [command = '', ...rest] = args.filter((arg, at) => !/^(-C|--no-pager)$/.test(arg) && args[at - 1] !== '-C');
  if (command === 'branch') return rest.every((arg) => /^(-[arv]+|--(all|list|show-current))$/.test(arg));
  return GIT_READERS.test(command) || (command === 'worktree' && rest[0] === 'list');
}
