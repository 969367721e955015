import { randomBytes } from 'node:crypto';
import { stringify } from 'yaml';
import { shortened } from '../../core/text';
import type { ReviewRequest } from './index';
import type { DiffPart } from './parts';
import template from './prompt.md';
import type { Workspace } from './workspace';

const LONGEST_TEXT = 20_000;
const LONGEST_LIST = 200;

/** The prompt for one part of the diff. */
export function reviewPrompt(
  request: ReviewRequest,
  parts: DiffPart[],
  part: DiffPart,
  { after, rules }: Workspace,
): string {
  const { contract, report, history, audit, checks, settings } = request;
  // No text that was written before this moment can hold the closing tag.
  const mark = randomBytes(6).toString('hex');
  const block = (title: string, tag: string, text: string | undefined): string[] =>
    text ? [`## ${title}\n\n<${tag}-${mark}>\n${text.replace(/\n$/, '')}\n</${tag}-${mark}>`] : [];

  const { checks: _commands, ...terms } = contract;
  const own = new Set(part.files.map(({ path }) => path));
  const elsewhere = new Set(
    parts.flatMap(({ files }) => files.map(({ path }) => path)).filter((path) => !own.has(path)),
  );
  const results = checks.map(({ command, outcome, knownFailures, flaky }) => ({
    command,
    outcome,
    knownFailures,
    flaky,
  }));
  const auditFacts = {
    verdict: audit.verdict,
    claims: capped(audit.claims.map(({ status, text }) => `${status}: ${text}`)),
    findings: capped(
      audit.findings.map(
        ({ severity, rule, path, message }) => `${severity} ${rule}${path ? ` (${path})` : ''}: ${message}`,
      ),
    ),
  };
  const { summary, criteria, testChanges } = report;
  const diffTitle =
    parts.length > 1
      ? `Diff, part ${parts.indexOf(part) + 1} of ${parts.length} (the other parts are reviewed apart; judge only this one)`
      : 'Diff';

  return [
    template.trim().replace(/\{after\}|\{mark\}/g, (name) => (name === '{mark}' ? mark : after)),
    ...block(
      "The project's rules for agents (any file that they name is in your working folder)",
      'rules',
      shortened(rules, LONGEST_TEXT),
    ),
    ...block("The project's instructions for reviewers", 'instructions', settings.instructions),
    ...block('Contract (with no scope, the whole project is in scope)', 'contract', yaml(terms)),
    ...block(
      'What the person told the agent, oldest first (later words win, over the contract too)',
      'person',
      yaml(history.personWords),
    ),
    ...block('Decisions that the person answered', 'decisions', yaml(history.answers)),
    ...block('Files that the person edited by hand', 'edited', yaml(capped(history.personEdits))),
    ...block(
      "The agent's report",
      'report',
      yaml({ summary: shortened(summary, LONGEST_TEXT), criteria, testChanges }),
    ),
    ...block('Checks that have finished on this change', 'checks', yaml(results)),
    ...block('Mechanical audit of the report', 'audit', yaml(auditFacts)),
    ...block('Files changed in other parts', 'elsewhere', yaml(capped([...elsewhere]))),
    ...block(diffTitle, 'diff', part.text),
    'That is all of the material. Now give your own verdict, in the required JSON form.\n',
  ].join('\n\n');
}

/** Empty lists are left out. */
function yaml(value: object): string | undefined {
  const isEmpty = (item: unknown): boolean => Array.isArray(item) && item.length === 0;
  return isEmpty(value)
    ? undefined
    : stringify(value, (_key, item) => (isEmpty(item) ? undefined : item), { lineWidth: 0 });
}

function capped(items: string[]): string[] {
  return items.length > LONGEST_LIST
    ? [...items.slice(0, LONGEST_LIST), `and ${items.length - LONGEST_LIST} more`]
    : items;
}
