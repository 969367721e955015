import { appendFileSync, mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { followLines } from '../../../src/agents/transcript/follow';

function follow({ throwOn = '' } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'follow-'));
  const file = join(folder, 'a/b/log.jsonl');
  const seen = [];
  const follower = followLines(file, {
    onLine(line, end) {
      if (line.toString() === throwOn) throw new Error('handler failed');
      seen.push([line.toString(), end]);
    },
  });
  onTestFinished(async () => {
    await follower.close();
    rmSync(folder, { recursive: true });
  });
  const create = (text) => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  };
  return { file, seen, follower, create };
}

test('follows a file whose folders come later, and carries a line cut inside a character', async () => {
  const { file, seen, follower, create } = follow();
  await follower.flush();
  const bytes = Buffer.from('one\né\n');
  create(bytes.subarray(0, 5));
  await expect.poll(() => seen).toEqual([['one', 4]]);
  appendFileSync(file, bytes.subarray(5));
  await expect.poll(() => seen.slice(1)).toEqual([['é', 7]]);
});

test('joins a line longer than a chunk, and is silent once closed', async () => {
  const { file, seen, follower, create } = follow();
  create(`old\n${'x'.repeat(3_000_000)}\n`);
  await follower.flush();
  await follower.close();
  appendFileSync(file, 'late\n');
  await follower.flush();
  expect(seen.map(([line, end]) => [line.length, end])).toEqual([
    [3, 4],
    [3_000_000, 3_000_005],
  ]);
});

test('what is written after the end was taken back is read from its start', async () => {
  const { file, seen, follower, create } = follow();
  create('one\nwithdrawn\nhal');
  await follower.flush();
  truncateSync(file, 4);
  await follower.flush();
  appendFileSync(file, 'two\n');
  await follower.flush();
  expect(seen.slice(2)).toEqual([['two', 8]]);
});

test('a failing handler is reported by flush, and later lines still arrive', async () => {
  const { seen, follower, create } = follow({ throwOn: 'bad' });
  create('bad\ngood\n');
  await expect(follower.flush()).rejects.toThrow('handler failed');
  expect(seen).toEqual([['good', 9]]);
});
