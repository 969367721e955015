import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parse } from 'shell-quote';
import type { ToolCall } from '../../agents/agent';

const READERS =
  /^(cat|head|tail|wc|ls|pwd|cd|echo|grep|nl|cut|tr|diff|cmp|stat|du|which|jq|basename|dirname|realpath|true|test)$/;
const GIT_READERS =
  /^(status|diff|log|show|blame|grep|shortlog|describe|ls-files|ls-tree|cat-file|rev-parse|rev-list|merge-base|for-each-ref)$/;
/** Programs that only read, unless they are given one of these. */
const WRITING_FLAGS: Record<string, RegExp> = {
  find: /^-(delete|exec|ok|fprint|fls)/,
  rg: /^--(pre|hostname-bin)/,
  sort: /^(-\w*o|--o|--compress)/,
  tree: /^-\w*[oR]/,
  uniq: /^[^-]/,
  'pair-watch': /^(audit|demo|install|uninstall)$/,
  git: /^(--output|--op|-O)/,
};
const SEPARATORS = ['|', '||', '&&', ';'];
const DISCARDED_OUTPUT = /\s(\d?>|&>)\s*(\/dev\/null|&[12])(?=$|[\s;|&])/g;

/** Whether a call could change one of these folders. A command could, unless it is known only to read. */
export function couldChange({ kind, label, paths }: ToolCall, folders: string[]): boolean {
  if (kind === 'shell') return !onlyReads(label);
  return paths.some((path) => folders.some((folder) => isInside(path, folder)));
}

export function isInside(path: string, folder: string): boolean {
  return `${resolved(path)}/`.startsWith(`${resolved(folder)}/`);
}

function resolved(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(resolved(dirname(path)), basename(path));
}

function onlyReads(script: string): boolean {
  // The parser shows neither a substitution inside quotes nor the end of a line.
  if (/`|\$[({]/.test(script)) return false;
  const commands: string[][] = [[]];
  const oneLine = script.replace(DISCARDED_OUTPUT, ' ').replaceAll('\\\n', '').replaceAll('\n', ' ; ');
  for (const token of parse(oneLine, (name) => `$${name}`)) {
    if (typeof token === 'string') commands.at(-1)?.push(token);
    else if ('pattern' in token) commands.at(-1)?.push(token.pattern);
    else if ('op' in token && SEPARATORS.includes(token.op)) commands.push([]);
    else return false;
  }
  return commands.every(isReader);
}

function isReader([program, ...args]: string[]): boolean {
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
