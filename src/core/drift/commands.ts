import { parse } from 'shell-quote';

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
const SEPARATORS = ['|', '||', '&&', ';'];
const DISCARDED_OUTPUT = /\s(\d?>|&>)\s*(\/dev\/null|&[12])(?=$|[\s;|&])/g;

/** Whether a shell script surely writes nothing. In doubt it does. */
export function onlyReads(script: string): boolean {
  return commandsIn(script)?.every(isReader) ?? false;
}

/** The words of each command. Undefined if the script does more than chain them. */
export function commandsIn(script: string): string[][] | undefined {
  // The parser shows neither a substitution inside quotes nor the end of a line.
  if (/`|\$[({]/.test(script)) return undefined;
  const commands: string[][] = [[]];
  const oneLine = script.replace(DISCARDED_OUTPUT, ' ').replaceAll('\\\n', '').replaceAll('\n', ' ; ');
  for (const token of parse(oneLine, (name) => `$${name}`)) {
    if (typeof token === 'string') commands.at(-1)?.push(token);
    else if ('pattern' in token) commands.at(-1)?.push(token.pattern);
    else if ('op' in token && SEPARATORS.includes(token.op)) commands.push([]);
    else return undefined;
  }
  return commands;
}

export function isReader([program, ...args]: string[]): boolean {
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
