import { parse } from 'shell-quote';

const READER =
  /^(?:cd|ls|cat|head|tail|grep|rg|echo|printf|pwd|wc|cut|tr|nl|diff|stat|which|sleep|true|false|git (?:status|diff|log|show|grep|blame)|sed -n [\d,$]+p)(?: |$)/;
const CHAINS = ['&&', '||', '|', ';'];

/** Whether a shell line surely writes nothing. In doubt it does. */
export function onlyReads(command: string): boolean {
  if (/[`\n]|\$[({]|--output|--pre\b| -i\S*\s*$/.test(command)) return false;
  const steps: string[][] = [[]];
  for (const entry of parse(command.replace(/2>(?:&1|\/dev\/null)/g, ''))) {
    if (typeof entry === 'string' || 'pattern' in entry) steps.at(-1)?.push(typeof entry === 'string' ? entry : '*');
    else if ('op' in entry && CHAINS.includes(entry.op)) steps.push([]);
    else return false;
  }
  return steps.every((words) => READER.test(words.join(' ')));
}
