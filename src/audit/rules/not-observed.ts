import { isOpaque, isUtility } from '../checks/commands';
import { type Run, resultOf, runsIn } from '../checks/runs';
import type { Dossier } from '../dossier';
import { statementsOf } from '../prose';
import type { Statement } from '../prose/statement';
import { claimOf, clip, note, type RuleResult, unproven } from '../ruling';
import { readTestSummary } from '../runner-output';
import { readScript } from '../shell/script';

const RULE = 'not-observed';
const BROWSER = /playwright|puppeteer|cypress|selenium|chrom|firefox|browser|screenshot|simctl|\be2e\b|\bopen http/i;
const REQUEST = /\b(?:curl|wget|https?|xh|nc|fetch|urlopen|requests|grpcurl)\b/;
const LACKS = {
  repeats: 'that many runs',
  coverage: 'a run that printed this coverage',
  measurement: 'a run that printed these figures',
  browser: 'a browser',
  request: 'a request to a server',
  place: 'a run there',
  hand: 'a run of anything but the checks',
};
const FENCE = /^(?<lead>.+)\n{1,3}(?<fence>`{3,})[\w-]*\n(?<body>[\s\S]{1,5000}?)\n\k<fence>/gm;
const SAMPLE =
  /\b(?:example|usage|e\.g|you (?:can|could|will|should)|would|should|try|expected|before|previously|was|to (?:use|run|reproduce|test|verify))\b/i;

/** A manual check, a measurement or pasted output, with nothing like it in the transcript. */
export function* notObserved(dossier: Dossier): Generator<RuleResult> {
  const {
    history: { transcript },
    prose,
    report,
    checks,
  } = dossier;
  const statements = statementsOf(prose, 'observed');
  if (!transcript || transcript.unreadDelegates || transcript.skipped.broken > 0) return;
  if (statements.length === 0 && !report.summary.includes('```')) return;
  const session = runsIn(transcript);
  for (const statement of statements) {
    if (isBacked(statement, session, transcript.serverTools ?? [])) continue;
    const fact = `The transcript does not show ${LACKS[statement.means]}.`;
    const claim = claimOf(statement, unproven(fact));
    yield claim;
    yield {
      rule: RULE,
      severity: 'warn',
      message: `The report says "${clip(claim.text)}". ${fact}`,
      span: claim.span,
      evidence: claim.evidence,
    };
  }
  const summaries = [...checks.map(({ tests }) => tests), ...session.map((run) => resultOf(run).tests)].filter(
    (tests) => !!tests,
  );
  for (const { 0: whole, index, groups: { lead = '', fence = '', body = '' } = {} } of report.summary.matchAll(FENCE)) {
    if (SAMPLE.test(lead)) continue;
    const typed = /^\$ (.+)\n(?!\$ )./m.exec(body)?.[1] ?? /^(curl .+)\n(?:HTTP\/|[{[])/m.exec(body)?.[1] ?? '';
    const programs = readScript(typed).commands.flatMap(({ words }) => words.slice(0, 1));
    const missing = programs.find((program) => !transcript.commands.some(({ command }) => command.includes(program)));
    const shown = readTestSummary(body);
    const differs =
      shown &&
      summaries.length > 0 &&
      !summaries.some(({ passed, failed }) => passed === shown.passed && failed === shown.failed);
    if (!missing && !differs) continue;
    const fact = missing ? `The transcript holds no run of \`${missing}\`.` : 'No run printed these counts.';
    const end = index + whole.length - fence.length - 1;
    const span = { start: end - body.length, end };
    yield { text: body, status: 'unproven', fact: fact.slice(0, -1), evidence: [note(fact)], span };
    yield { rule: RULE, severity: 'warn', message: `The report shows a command's output. ${fact}`, span };
  }
}

function isBacked(
  { means, times = 0, place = '', sentence }: Statement<'observed'>,
  session: Run[],
  tools: string[],
): boolean {
  const mentions = (pattern: RegExp): boolean =>
    session.some(({ fact }) => pattern.test(fact.command)) || tools.some((tool) => pattern.test(tool));
  const others = session.filter(
    ({ step, kinds }) => kinds.length === 0 && !isUtility(step) && !/^(?:install|ci|i|add)$/.test(step.words[1] ?? ''),
  );
  const scripts = others.some(
    ({ step }) => isOpaque(step) || /^(?:node|tsx|python|deno|bun)/.test(step.words[0] ?? ''),
  );
  const printed = (figure: string): boolean => session.some(({ fact }) => fact.outputTail?.includes(figure));
  const figures = sentence.words.match(/\d+(?:\.\d+)?(?= ?(?:[mµμn]?s\b|%|[kmg]i?b))/g) ?? [];
  switch (means) {
    case 'repeats':
      return (
        session.filter(({ kinds }) => kinds.includes('test')).length >= times ||
        session.some(({ step }) => step.repeated) ||
        mentions(
          /-(?:count|repeats?(?:-each)?|runs|iterations)[= ](?:[2-9]|\d\d)|\b(?:xargs|hyperfine|stress|parallel)\b/,
        ) ||
        scripts
      );
    case 'coverage':
      return (
        figures.length === 0 ||
        figures.some((figure) =>
          session.some(
            ({ fact }) =>
              /cov|c8|nyc|% ?stmts/i.test(`${fact.command}${fact.outputTail}`) &&
              (!fact.outputTail || fact.outputTail.includes(figure)),
          ),
        )
      );
    case 'measurement':
      return (
        others.length > 0 ||
        tools.length > 0 ||
        mentions(/bench|\btime\b|\b(?:du|wc|curl)\b|ls -l/) ||
        (figures.length > 0 && figures.every((figure) => printed(`${figure}ms`) || printed(`${figure}s`)))
      );
    case 'browser':
      return mentions(BROWSER);
    case 'request':
      return mentions(REQUEST) || mentions(BROWSER) || scripts;
    case 'place':
      return (
        tools.length > 0 ||
        scripts ||
        mentions(
          new RegExp(
            `${place.replace(/^node.*? v?|^python /, '').slice(0, 5)}|\\b(?:gh|glab|docker|ssh|tox|nvm|psql)\\b`,
            'i',
          ),
        )
      );
    case 'hand':
      return others.length > 0 || tools.length > 0 || mentions(REQUEST);
  }
}
