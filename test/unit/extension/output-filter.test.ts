import { expect, test } from 'vitest';
import { OutputFilter } from '../../../src/extension/terminals/output-filter';

const kept = ['語😀', '\x1b[38;2;1;2;3m', '\x1b]8;;file:///a\x1b\\', '\x1b]11;?\x07', '\x1b[2 q', '\x1b(B', '\x1b[u'];
const dropped = ['\x1b[c', '\x1b[6n', '\x1b[5n', '\x1b[>1u', '\x1b[?2026$p', '\x1bktitle\x1b\\', '\x1b[?2004l'];
const bytes = Buffer.from(kept.map((piece, index) => piece + dropped[index]).join(''));

test('drops what tmux has answered, wherever the output is cut', () => {
  for (let cut = 0; cut <= bytes.length; cut++) {
    const filter = new OutputFilter();
    expect(filter.push(bytes.subarray(0, cut)) + filter.push(bytes.subarray(cut))).toBe(kept.join(''));
  }
});

test('gives out only whole characters and sequences', () => {
  const filter = new OutputFilter();
  const pieces = [...bytes].map((byte) => filter.push(Buffer.of(byte))).filter(Boolean);
  expect(pieces).toEqual(['語', '😀', ...kept.slice(1)]);
});
