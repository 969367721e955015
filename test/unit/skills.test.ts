import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';

const KEYS = ['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools'];
const json = (file: string) => JSON.parse(readFileSync(file, 'utf8'));

test.each(readdirSync('skills').filter((name) => !name.startsWith('.')))(
  'the skill %s follows the Agent Skills rules',
  (folder) => {
    const text = readFileSync(`skills/${folder}/SKILL.md`, 'utf8');
    const [, head, body] = /^---\n(.*?)\n---\n(.*)$/s.exec(text);
    const front = parse(head);
    expect(KEYS).toEqual(expect.arrayContaining(Object.keys(front)));
    expect(front.name).toBe(folder);
    expect(front.name).toMatch(/^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/);
    expect(front.description).toMatch(/^.{1,1024}$/s);
    expect((front.compatibility ?? '').length).toBeLessThanOrEqual(500);
    for (const value of Object.values(front.metadata ?? {})) expect(value).toBeTypeOf('string');
    expect(text.split('\n').length).toBeLessThan(500);
    expect(body.length).toBeLessThan(15_000);
    for (const [, link] of body.matchAll(/\]\((?!https?:|#)([^)]+)\)/g))
      expect(existsSync(`skills/${folder}/${link}`), link).toBe(true);
    expect(parse(readFileSync(`skills/${folder}/agents/openai.yaml`, 'utf8')).interface).toMatchObject({
      display_name: expect.any(String),
      short_description: expect.any(String),
    });
  },
);

test.each(['skills/.claude-plugin', '.codex-plugin'])("%s carries the package's version", (folder) => {
  expect(json(`${folder}/plugin.json`).version).toBe(json('package.json').version);
});
