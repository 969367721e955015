import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { amendGoalFile, parseGoalFile } from '../../../src/core/drift/goal-file';

const saved = `# Our goal
current:
  statement: "Add rate limits"
  mode: implement
  scope: ["api", "src/limits/**"]
  non_goals: ["billing"]
  authorized_by: user
  session_id: "s-2"
  updated_at: "2026-03-02T08:00:00+00:00"

history:
  - v1:
      statement: "Compare limiters"
      mode: brainstorm
      authorized_by: user
      reason: "first thoughts"
`;
const read = (text: string) => parseGoalFile(text, 'GOAL.md');

test('reads every version, however the file was saved', () => {
  expect(read(saved)).toMatchObject([
    { statement: 'Compare limiters', mode: 'brainstorm', scope: [], reason: 'first thoughts' },
    { scope: ['api', 'src/limits/**'], nonGoals: ['billing'], session: 's-2', at: Date.UTC(2026, 2, 2, 8) },
  ]);
  expect(read(`\uFEFF${saved.replaceAll('\n', '\r\n')}`)).toEqual(read(saved));
  expect(read(`\`\`\`yaml\n${saved}\`\`\`\n`)).toEqual(read(saved));
  expect(read('# nothing yet\n')).toEqual([]);
});

test('an amendment keeps the earlier versions and the comments, and text stays text', () => {
  const goal = {
    statement: 'x: "y"\n---\n```\n# z',
    mode: 'implement' as const,
    scope: ['*.ts'],
    nonGoals: [],
    authorizedBy: 'user',
    at: 5000,
  };
  const text = amendGoalFile(saved, 'GOAL.md', goal);
  expect(read(text)).toEqual([...read(saved), goal]);
  expect(parse(text).history.flatMap(Object.keys)).toEqual(['v1', 'v2']);
  expect(text).toContain('# Our goal');
  expect(read(amendGoalFile('', 'GOAL.md', goal))).toEqual([goal]);
});

test('a fault names its line', () => {
  expect(() => read(saved.replace('mode: implement', 'mode: ship'))).toThrow('GOAL.md:4: "mode" is not valid');
  expect(() => read(saved.replace('non_goals', 'no_goals'))).toThrow('GOAL.md:6: "no_goals" is not a known key');
});
