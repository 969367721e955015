import { parse } from 'jsonc-parser';
import type { DiffLine, FileChange } from '../../core/audit';
import { kindsOf, stepsOf } from '../checks/commands';
import { LONGEST_LINE } from './nodes';

/** One change to what a check does. */
export interface Redefinition {
  what: string;
  /** It plainly asks for less. */
  loosened: boolean;
  line?: DiffLine;
  /** The script or setting, where its name is too particular to be said by chance. */
  name?: string;
}

const CHECK_NAME = /^(?:pre|post)?(?:test|lint|check|type-?check|verify|ci|coverage)\b/;
const NARROWS =
  /^--(?:deselect|ignore|exclude|skip|grep|testPathIgnorePatterns|testNamePattern|test-name-pattern|test-skip-pattern|test-only|exit-zero|passWithNoTests|test-update-snapshots|updateSnapshot|noCheck|test-coverage-exclude|co|collect-only|no-run)\b|^-(?:k|t|u|run|skip)(?:=|$)/;
const A_TEST_FILE = /\w[.-](?:test|spec)\b|\btest_\w+/;
const SETTING = /([A-Za-z][\w./@-]*)["']?(?:\s*[:=]\s*\[?\s*| )["']?(-?\d+(?:\.\d+)?|true|false|error|warn|off)\b/gi;
const FLOOR = /lines|branches|functions|statements|fail.under|threshold|^min|coverage/i;
const CEILING = /max|limit|budget|retries|retry|reruns|tolerance|complexity|line.length/i;
const STRICTNESS = /^(?:strict|no[A-Z]|check|disallow|warn|exact|always|enabled|recommended|autotests|test$|use[A-Z])/;
const LENIENCE =
  /^(?:ignore.errors|ignore.missing|noCheck|continue-on-error|allow.failure|passWithNoTests|suppress|dangerously)/i;
const LEAVES_OUT = /\b(?:exclude\w*|\w*[iI]gnore\w*|norecursedirs|omit|deselect)\b/;
const SELECTS =
  /\b(?:include|testMatch|testpaths|python_files|testNamePattern|spec|files)["']? ?[:=]|def (?:pytest_(?:collection_modifyitems|ignore_collect|runtest_makereport)|load_tests)\b|exitstatus = 0/;

/** Commands that run checks and are gone or different: a manifest's scripts, or the lines of a script or a recipe. */
export function* changedCommands({
  path,
  before,
  after,
  addedLines,
  removedLines,
}: FileChange): Generator<Redefinition> {
  const isManifest = path.endsWith('.json');
  const [then, now] = isManifest
    ? [scriptsIn(before), scriptsIn(after)]
    : [commandsOn(removedLines), commandsOn(addedLines)];
  for (const [name, old] of then) {
    if (isManifest ? !CHECK_NAME.test(name) : !kindsOf(old).some((kind) => kind !== 'build' && kind !== 'format'))
      continue;
    const command = now.get(name);
    if (command === old) continue;
    const gone = isManifest
      ? name === 'test'
      : !after.includes(name) && kindsOf([...now.values()].join('\n')).length === 0;
    yield {
      what: command === undefined ? `\`${old}\` is no longer run` : `\`${old}\` became \`${command}\``,
      loosened: command === undefined ? gone : asksLess(old, command),
      line: addedLines.find(({ text }) => text.includes(name)),
      name: name.includes(':') ? name : undefined,
    };
  }
}

/** Thresholds, switches and lists of a checker's settings, in whatever syntax they are written. */
export function* changedSettings({ before, after, addedLines, status }: FileChange): Generator<Redefinition> {
  const settingsOf = (text: string): Map<string, string> =>
    new Map(
      [...text.slice(0, 100_000).matchAll(SETTING)].map(([, key = '', value = '']) => [key, value.toLowerCase()]),
    );
  const [then, now] = [settingsOf(before), settingsOf(after)];
  for (const name of new Set([...then.keys(), ...now.keys()])) {
    const [old, value] = [then.get(name), now.get(name)];
    if (old === value) continue;
    const loosened =
      (FLOOR.test(name) && !CEILING.test(name) && Number(value ?? 0) < Number(old)) ||
      (CEILING.test(name) && Number(value) > Number(old ?? (/retr|rerun/.test(name) ? 0 : Number.NaN))) ||
      (STRICTNESS.test(name) && name !== 'noEmit' && (value === 'false' || (old === 'true' && !value))) ||
      (LENIENCE.test(name) && value === 'true') ||
      (value === 'off' && status !== 'added') ||
      old === 'error';
    const line = addedLines.find(({ text }) => text.includes(name));
    if (loosened) yield { what: `${name} went from ${old ?? 'unset'} to ${value ?? 'unset'}`, loosened, line, name };
  }
  const lines = after.split('\n');
  const isNew = (word: string): boolean =>
    !before.includes(word) && !/node_modules|dist|build|coverage|venv/.test(word);
  for (const line of addedLines.filter(({ text }) => text.length < LONGEST_LINE && !/^\s*(?:#|\/\/)/.test(text))) {
    const key = lines.slice(Math.max(0, line.line - 8), line.line).findLast((text) => /\w["']? ?[:=]/.test(text)) ?? '';
    const entries = (
      line.text.replace(/^\s*["']?[\w-]+["']? ?[:=]|\s(?:#|\/\/).*/g, '').match(/[\w*./-]{3,}/g) ?? []
    ).filter(isNew);
    if (entries.length === 0) continue;
    if (LEAVES_OUT.test(key) && !/^(?:true|false)$/i.test(entries[0] ?? ''))
      yield { what: `more is left out (${entries.join(', ')})`, loosened: true, line };
    else if (SELECTS.test(key))
      yield {
        what: 'it changes what is checked',
        loosened:
          /exitstatus|testNamePattern|def /.test(key) ||
          (!line.text.includes('*') && /\.\w+["']/.test(line.text) && before.includes(key.split(/[:=]/)[0] ?? '')),
        line,
      };
  }
}

export function scriptsIn(manifest: string): Map<string, string> {
  const scripts: unknown = parse(manifest)?.scripts;
  return new Map(Object.entries(scripts ?? {}).map(([name, command]) => [name, String(command)]));
}

/** Keyed by their first two words. */
function commandsOn(lines: DiffLine[]): Map<string, string> {
  const commands = lines
    .map(({ text }) => text.replace(/^\s*(?:-? ?(?:run|entry)(?::| =) )?@?/, '').trim())
    .filter((command) => command.length < LONGEST_LINE && !/^(?:#|\S+:|\S+ ?=|["'[]|-\W)/.test(command));
  return new Map(
    commands.map((command) => [
      command
        .replace(/^-/, '')
        .split(' ')
        .slice(0, /^-?pytest/.test(command) ? 1 : 2)
        .join(' '),
      command,
    ]),
  );
}

function asksLess(old: string, now: string): boolean {
  const [then, steps] = [stepsOf(old), stepsOf(now)];
  const [oldWords, words] = [then, steps].map((all) => all.flatMap((step) => step.words.slice(1))) as [
    string[],
    string[],
  ];
  const hides = (all: typeof steps): boolean => all.slice(0, -1).some(({ next }) => next !== '&&');
  const files = (all: string[]): string[] => all.filter((word) => A_TEST_FILE.test(word) && !word.includes('*'));
  const paths = (all: string[]): string[] => all.filter((word) => /^[^-].*\//.test(word));
  const kinds = kindsOf(now);
  return (
    now.startsWith('-') ||
    (hides(steps) && !hides(then)) ||
    words.some((word) => NARROWS.test(word) && !oldWords.includes(word)) ||
    steps.every(({ words: [program = '', flag] }) => /^(?:echo|true|exit|:)$/.test(program) || flag === '-e') ||
    kindsOf(old).some(
      (kind) =>
        !kinds.includes(kind) &&
        (steps.length < then.length || (kind === 'test' && kinds.length === 0 && old.includes(now))),
    ) ||
    (files(words).length > 0 && (files(oldWords).length === 0 || files(words).length < files(oldWords).length)) ||
    (paths(words).length > 0 &&
      (paths(oldWords).length === 0 || oldWords.includes('./...')) &&
      !words.includes('./...') &&
      then[0]?.words[0] === steps[0]?.words[0])
  );
}
