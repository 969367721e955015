import { expect, test } from 'vitest';
import { auditBranch } from '../../src/verify/standalone';
import { testRepository } from '../support/repository';

test("each commit's message is held against its own commit", async () => {
  const { root, env, base, commit } = testRepository();
  const messages = ['Add `calcTax`', 'Rename `calcTax` to `taxOf`', 'Update `tax.js`'];
  commit({ 'tax.js': 'export function calcTax() {}\n' }, messages[0]);
  commit({ 'tax.js': 'export function taxOf() {}\n' }, messages[1]);
  commit({ 'other.js': '' }, messages[2]);
  const report = { summary: messages.join('\n\n') };
  const { audit } = await auditBranch({ cwd: root, env, base, head: 'HEAD', report, checks: [], scope: [] });
  expect(audit.claims.filter(({ fact }) => fact).map(({ status, fact }) => `${status}: ${fact}`)).toEqual([
    'verified: calcTax is newly defined in tax.js',
    'verified: taxOf is newly defined in tax.js',
    'contradicted: The diff does not change tax.js',
  ]);
});
