import { type Findings, type Folder, findings, present, readText } from './folder';

export function detectJust(folder: Folder): Promise<Findings | undefined> {
  // A recipe with a parameter that has no default cannot be run by its name alone.
  const recipe = /^@?([\w-]+)(?: +(?:\*\$?\w+|[+$]?\w+=\S*))* *:(?!=)/gm;
  return detectTargets(folder, 'just', ['justfile', 'Justfile', '.justfile'], recipe);
}

export function detectMake(folder: Folder): Promise<Findings | undefined> {
  return detectTargets(folder, 'make', ['GNUmakefile', 'makefile', 'Makefile'], /^(\w[^:=#\n]*):(?!:?=)/gm);
}

async function detectTargets(
  folder: Folder,
  program: string,
  files: string[],
  rule: RegExp,
): Promise<Findings | undefined> {
  const [name] = present(folder, files);
  if (!name) return undefined;
  const rules = (await readText(folder, name)).matchAll(rule);
  const targets = new Set([...rules].flatMap(([, names = '']) => names.split(/\s+/)));
  const commands = (...choices: string[]): string[] =>
    choices.filter((choice) => targets.has(choice)).map((target) => `${program} ${target}`);
  const [run] = commands('dev', 'run', 'start');
  return findings(folder, new RegExp(`^${program}$`), { tests: commands('test', 'check', 'tests'), run });
}
