import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { agentFiles, isAgentFile } from '../../src/core/agent-files';
import { clis } from '../../src/core/candidate';

const MAY_NAME = [
  /^agents\//,
  // Loop and Duet are about these two by name.
  /(^|\/)(loop|duet|pairs?)(\/|\.ts$|-)/,
  // It speaks each vendor's API, and sets up a home for each CLI.
  /^demo\//,
];
/** The goal file's place, and the examples in the help. */
const HARMLESS = /\.claude\/GOAL\.md|such as codex or claude:opus|--implementer codex/g;

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => /\.tsx?$/.test(file));
const naming = (names, files) =>
  files.flatMap((file) =>
    readFileSync(`src/${file}`, 'utf8')
      .split('\n')
      .filter(
        (line) => !/^\s*(\/\/|\/?\*)/.test(line) && new RegExp(names.join('|'), 'i').test(line.replace(HARMLESS, '')),
      )
      .map((line) => `${file}: ${line.trim()}`),
  );

test('only src/agents names a CLI', () => {
  expect(
    naming(
      clis,
      sources.filter((file) => !MAY_NAME.some((place) => place.test(file))),
    ),
  ).toEqual([]);
});

test.each(clis)('the folder of %s names no other CLI', (cli) => {
  const others = clis.filter((other) => other !== cli);
  expect(
    naming(
      others,
      sources.filter((file) => file.startsWith(`agents/${cli}/`)),
    ),
  ).toEqual([]);
});

test('each file that a CLI reads is known at any depth, in any letter case', () => {
  expect(agentFiles.all.filter((path) => !isAgentFile(`packages/a/${path.toUpperCase()}`))).toEqual([]);
  expect(['agents/index.ts', 'docs/claude.md.txt', 'src/rules', 'settings.json'].filter(isAgentFile)).toEqual([]);
});
