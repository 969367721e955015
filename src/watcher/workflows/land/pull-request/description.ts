import { createHash } from 'node:crypto';
import { renderReceipt } from '../../../../core/receipt';
import type { Round } from '../../../../core/state';
import { codeSpan, oneLine, plural, shortened } from '../../../../core/text';
import type { Receipt } from '../../../../core/views';
import { harmless } from './agent-text';
import { fillTemplate } from './template';

/** GitHub refuses a longer body. */
const LONGEST_BODY = 65_000;
const LONGEST_SUMMARY = 20_000;
const ROOM_FOR_FOLD = 600;
/** It names the commit that it tells of, and has a digest that shows whether anybody has edited it. */
const EVIDENCE = /<!-- pair-watch (?<commit>\w+) (?<digest>\w+) -->\n(?<fold>[\s\S]*?)(?:\n<!-- \/pair-watch -->|$)/;

/** What a description is made from. */
export interface Work {
  goal: string;
  commit: string;
  rounds: Round[];
  receipts: Receipt[];
  /** Takes out what must not leave the machine, or act on the forge. It is never given what people wrote there. */
  clean(text: string): string;
}

export function firstDescription(work: Work, template: string, closes?: string): string {
  const summary = summaryOf(work, work.rounds) || harmless(work.clean(shortened(work.goal, LONGEST_SUMMARY)));
  const checks = (work.receipts.at(-1)?.verification.checks ?? []).filter(
    ({ outcome }) => outcome !== 'not-applicable',
  );
  const results = checks.map(
    ({ name, command, outcome, knownFailures }) =>
      `- ${codeSpan(oneLine(name ?? command, 200))}: ${knownFailures?.length ? 'no new failures' : outcome.replaceAll('-', ' ')}`,
  );
  const testing =
    results.length > 0 ? `Checked in a fresh checkout:\n\n${work.clean(results.join('\n'))}` : 'No check was run.';
  return withEvidence(work, fillTemplate(template, { summary, testing, closes }), '');
}

/**
 * Only the evidence is ever rewritten, and only if nobody has edited it. Later rounds are added above it.
 * `told` is the newest commit that a description without our evidence already tells of.
 */
export function updatedDescription(work: Work, body: string, told?: string): string {
  const found = EVIDENCE.exec(body);
  const { commit = told, digest, fold = '' } = found?.groups ?? {};
  if (commit === work.commit) return body;
  const later = summaryOf(
    work,
    work.rounds.slice(work.rounds.findIndex(({ built }) => built && built.commit === commit) + 1),
  );
  const above = [
    body.slice(0, found?.index).trimEnd(),
    digest === digestOf(fold) ? '' : fold,
    later && `**Update (${work.commit.slice(0, 7)})**\n\n${later}`,
  ];
  const below = found ? body.slice(found.index + found[0].length) : '';
  const updated = withEvidence(work, above.filter(Boolean).join('\n\n'), below);
  return updated.length > LONGEST_BODY ? body : updated;
}

export function hasEvidence(body: string): boolean {
  return EVIDENCE.test(body);
}

/** Every report that led to a commit, since the one that answers findings seldom tells the whole story again. */
function summaryOf({ clean }: Work, rounds: Round[]): string {
  const said = new Set<string>();
  const told = rounds.slice(0, rounds.findLastIndex(({ closed }) => closed === 'committed') + 1);
  const reports = told.filter(({ seat, empty }) => seat && !empty);
  const parts = reports.flatMap((round, at) => {
    const breaking = round.report.commitMessage?.match(/^BREAKING[ -]CHANGE:.*(?:\n.+)*/gm) ?? [];
    const paragraphs = [...withoutFalsehoods(round).split(/\n{2,}/), ...breaking];
    const news = paragraphs
      .filter((each) => each.trim() && !said.has(each.trim()))
      .join('\n\n')
      .trim();
    for (const each of paragraphs) said.add(each.trim());
    const lead = reports[at - 1]?.closed === 'returned' ? ['**After the first checks and review**'] : [];
    return news ? [...lead, harmless(shortened(clean(news), Math.floor(LONGEST_SUMMARY / reports.length)))] : [];
  });
  return parts.join('\n\n');
}

function withoutFalsehoods({ report: { summary }, judgement }: Round): string {
  const spans = judgement?.disproved ?? [];
  const isFalse = (from: number, to: number): boolean => spans.some(({ start, end }) => start < to && from < end);
  // The whole sentence goes, as half of one would not read.
  return summary.replace(/\S.*?(?:[.!?](?: +|$)|$)/gm, (sentence, at) =>
    isFalse(at, at + sentence.trimEnd().length) ? '' : sentence,
  );
}

/** The newest receipts that fit, folded, with an override in plain sight. */
function withEvidence({ commit, receipts, clean }: Work, above: string, below: string): string {
  let room = LONGEST_BODY - ROOM_FOR_FOLD - above.length - below.length;
  const fitting = receipts
    .toReversed()
    .map((receipt) => clean(renderReceipt(receipt)).replace(/(?<=<!--) (?=\/?pair-watch)/g, '  '))
    .filter(({ length }) => {
      room -= length + 10;
      return room >= 0;
    });
  const left = receipts.length - fitting.length;
  const cut = left > 0 ? [`${plural(left, 'receipt')} did not fit. \`pair-watch log\` has them all.\n`] : [];
  const overridden = receipts.filter(({ overrides }) => overrides.length > 0).length;
  const title = `Pair Watch: what was checked, up to ${commit.slice(0, 7)}${overridden > 0 ? ` (${plural(overridden, 'commit')} by override)` : ''}`;
  const fold = `<details>\n<summary>${title}</summary>\n\n${[...fitting, ...cut].join('\n---\n\n')}\n</details>\n`;
  return `${above}\n\n<!-- pair-watch ${commit} ${digestOf(fold)} -->\n${fold}\n<!-- /pair-watch -->${below}`.trimStart();
}

/** A forge or a browser may change the white space. */
function digestOf(text: string): string {
  return createHash('sha256').update(text.replace(/\s+/g, '')).digest('hex').slice(0, 12);
}
