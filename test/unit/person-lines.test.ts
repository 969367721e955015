import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { followPersonLines } from '../../src/watcher/workflows/sync/person-lines';

test('only lines that the person wrote and did not take back count as lost, until they are back', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'lines-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const contents = { text: async (id = '') => id.replaceAll(' ', '\n') };
  const lost = async (...changes) =>
    (await followPersonLines(join(folder, 'lines.json'), contents, changes)).flatMap(({ lines }) => lines);
  const change = (author, before, after, path = 'a') => ({ path, author, before, after });

  expect(await lost(change('person', 'old', 'old mine draft'))).toEqual([]);
  expect(await lost(change('person', 'old mine draft', 'old mine'))).toEqual([]);
  expect(await lost(change('agent', 'old mine', 'new'))).toEqual(['mine']);
  expect(await lost(change('agent', 'new', 'new mine'))).toEqual([]);
  expect(await lost(change('person', 'new mine', undefined), change('person', undefined, 'new mine', 'b'))).toEqual([]);
  expect(await lost(change('agent', 'new mine', undefined, 'b'))).toEqual(['mine']);
});
