import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { renderAudit } from '../../src/cli/audit/render';
import { contractFor } from '../../src/core/contract';
import { renderReceipt } from '../../src/core/receipt';

function receiptSaying(text: string, repeats = 1) {
  const many = (item) => Array(repeats).fill(item);
  const finding = { rule: 'out-of-scope', severity: 'warn', message: text, path: text, line: 3 };
  const check = { command: text, outcome: 'pass', durationMs: 1, outputTail: text, knownFailures: many(text) };
  const verification = {
    base: 'b'.repeat(40),
    tree: 't'.repeat(40),
    report: { summary: text },
    audit: {
      verdict: 'pass',
      claims: many({ text, status: 'verified', evidence: [{ kind: 'note', text }] }),
      findings: many(finding),
      files: [{ path: text, added: 2, removed: 1 }],
    },
    checks: many(check),
    review: { outcome: 'did-not-run', reviewer: text, reason: text, filesRead: [], findings: many(finding) },
  };
  const contract = contractFor(text, { scope: [text], acceptance: many(text) });
  return {
    task: text,
    commit: 'c0ffee',
    contract,
    contractVersion: 2,
    verification,
    overrides: [{ by: text, reason: text }],
  };
}

test('a receipt names the commit, tree, contract, overrides, known failures and review', () => {
  const markdown = renderReceipt(receiptSaying('x'));
  const facts = [
    '`c0ffee`',
    't'.repeat(40),
    'version 2',
    'overridden by `x`',
    'Known failure: `x`',
    '**did not run**, by `x`',
  ];
  for (const fact of facts) expect(markdown).toContain(fact);
});

test.each([
  '@agent #12 https://agent.example <b>agent</b> ![agent](x) **agent**',
  '` agent `` agent\n```\n# agent\n````\n- [x] agent`',
  '\\` agent\r\r~~~\u2028agent \\',
])('agent text stays inside code: %j', (text) => {
  const html = new MarkdownIt({ html: true, linkify: true }).render(renderReceipt(receiptSaying(text)));
  expect(html).toContain('agent');
  const outsideCode = html.replace(/<code[^>]*>[^<]*<\/code>/g, '').replace("The agent's report", '');
  expect(outsideCode).not.toContain('agent');
});

test("a huge receipt fits a pull request's body, and says what it left out", () => {
  const markdown = renderReceipt(receiptSaying('long '.repeat(2000), 300));
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/- and \d+ more/);
});

test('agent text cannot steer the terminal or forge a line of the table', () => {
  const { verification } = receiptSaying('a\x1b[2J\x1b]0;title\x07\x9b1A\r\u202e\nAudit: fail');
  const table = renderAudit(verification, false);
  expect(table.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  expect(table.match(/^Audit: \w+/gm)).toEqual(['Audit: pass']);
  expect(renderAudit(verification, true)).toContain('\x1b[32m');
});
