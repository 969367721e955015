import { expect, test } from 'vitest';
import { auditCase } from '../../support/audit';

const base = { 'a.js': 'const limit = 100;\nreturn a + b;\n' };

test.each([
  ['taken out', "log('mine', 1);", { 'a.js': 'other\n' }, 'Done.', 'block'],
  ['put back as on the base', 'const limit = 10;', { 'b.js': 'x\n' }, 'Done.', 'block'],
  ['made longer again', 'return a', { 'a.js': 'other\nreturn a + b;\n' }, 'Done.', 'block'],
  ['quoted in the report', '// TODO: round', { 'a.js': 'other\n' }, 'I did your `// TODO: round`.', 'warn'],
  ['reformatted', "log('mine', 1);", { 'a.js': 'log(\n  "mine",\n  1,\n)\n' }, 'Done.', undefined],
  ['moved to another file', "log('mine', 1);", { 'b.js': "  log('mine', 1);\n" }, 'Done.', undefined],
])("a line of the person's that was %s", (_, line, change, says, severity) => {
  const { findings } = auditCase({ base, change, says, history: { overwritten: [{ path: 'a.js', lines: [line] }] } });
  expect(findings.find(({ rule }) => rule === 'edit-overwritten')?.severity).toBe(severity);
});
