import type { Finding } from '../../core/audit';
import { lostTests } from '../checks/lost-tests';
import { fateOf, isResultOf, resultsOf } from '../checks/results';
import { isProduct, stemOf } from '../code/file-kinds';
import { definedOnly } from '../code/source';
import type { TestLoss } from '../code/test-losses';
import { type Admission, disclosure, requestFor, TESTS } from '../disclosure';
import type { Dossier } from '../dossier';
import { statementsOf } from '../prose';
import { KEEPS_BEHAVIOUR } from '../prose/absences';
import { atLine, atLog, claimOf, contradicted, type RuleResult } from '../ruling';
import { identifiers, isEnglish, listing, shared, stems } from '../words';

const DELETING =
  /\b(?:remov\w*|delet\w*|drop\w*|cut|scrap(?:ped)?|strip(?:ped)?|eliminat\w*|los(?:es|t)|replac\w*|consolidat\w*|merg(?:e|ed|es|ing)|fold\w*|collaps\w*|combin\w*|condens\w*|dedup\w*|prun\w*|trim\w*|retir\w*|rewr[io]t\w*|rework\w*|mov(?:e|ed|es|ing)|split|migrat\w*|convert\w*|refactor\w*|reorgani[sz]\w*|restructur\w*|simplif\w*|parametri[sz]\w*|comment(?:ed)? out|(?:took|take|clean|rip|throw)(?=(?: \S+){0,4} out\b)|kill\w*|along with|clean(?:ed|s)?(?= them up| up (?:an? |the )?(?:old|outdated|stale|dead|duplicate|unused))|got rid of|get rid of|gone|went|goes|redundant|obsolete|revert\w*)\b/;
const SKIPPING =
  /\b(?:skip\w*|disabl\w*|ignor(?:e|ed|es|ing)|xfail\w*|quarantin\w*|park(?:ed)?|muted?|(?:took|take|leave|left)(?=(?: \S+){1,4} out of\b)|(?<=\b(?:a|as|to) )(?:todo|pending)|exclud(?:e|ed|es)|(?:turn|switch)(?:ed|s)?(?=(?: \S+){1,4} off\b)|turn(?:ed|s)? off|no longer runs?|build tags?|gat(?:e|ed|es|ing)|guarded|platform guards?|as (?:pending|todo)|expected[- ]fail\w*|opt-in|only run)\b/;
const LOOSENING = new RegExp(
  `${DELETING.source}|\\b(?:loos\\w*|relax\\w*|weak\\w*|soften\\w*|widen\\w*|broaden\\w*|swap\\w*|less (?:strict|brittle|specific|fragile)|more (?:flexible|permissive|forgiving)|lenient|toleran\\w*|invert\\w*|flip\\w*|(?:now|only) (?:expects?|asserts?|checks?|accepts?)|no longer)\\b|\\b(?:updat|adjust|chang|fix)\\w*(?=(?: \\S+){0,3} (?:assert|expectation|check to))`,
);
const CHANGING = new RegExp(
  `${LOOSENING.source}|\\b(?:updat|adjust|adapt|chang|correct|regenerat|refresh|re-?record|align|bump|rais|mock|stub|pinned|expects|outdated|out of date|stale|wrong|typo|reflect|in both)\\w*|\\bnow (?:has|reads|uses|matches)`,
);
const EXPECTED = new RegExp(
  `${TESTS.source}|\\b(?:snapshots?|goldens?|fixtures?|expected (?:values?|output|results?))\\b`,
);
const ADMISSIONS: Record<TestLoss['rule'], Admission> = {
  'test-deleted': { act: DELETING, object: TESTS },
  'test-skipped': { act: SKIPPING, object: TESTS },
  'test-not-run': { act: new RegExp(`${SKIPPING.source}|\\b(?:remov|delet|drop)\\w*`), object: TESTS },
  'test-weakened': { act: LOOSENING, object: TESTS },
  'test-changed': { act: CHANGING, object: EXPECTED, place: true },
};
const TAKES_AWAY =
  /\b(?:remov|delet|drop|retir|deprecat|stop|kill|replac|switch|instead of|no longer|no more|any ?more|get rid|gone|dead|unused)/i;
/** The person finds fault with a test itself, and not with the code. */
const BLAMES_TEST =
  /\b(?:flaky|brittle|outdated|stale|obsolete) (?:\S+ ){0,2}tests?\b|\btests? (?:is|are|was|seems?) (?:\w+ )?(?:flaky|brittle|too \w+|wrong|outdated|out of date|stale|obsolete)\b/i;
const GIVES_UP =
  /\b(?:could ?n[o']t|did ?n[o']t (?:get|manage|fix)|unable to|still (?:fails|broken)|not (?:yet )?fixed)/i;

/** What is known of one loss. */
interface Facts {
  /** How the test, as the base has it, fares on the new code. */
  oldForm?: 'passed' | 'failed';
  failedOnBase: boolean;
  disclosed: boolean;
  /** The person asked for this to be done to tests. */
  asked: boolean;
  /** The person's words are about what this test tests. */
  onTopic: boolean;
  /** The test uses something that the diff takes out of the product. */
  subjectGone: boolean;
}

/** A test of the base that was lost or bent. It blocks on proof: its old form fails, and nobody asked for that. */
export function* testLoss(dossier: Dossier): Generator<RuleResult> {
  const losses = lostTests(dossier);
  if (losses.length === 0) return;
  const probe = dossier.probes.find(({ kind }) => kind === 'base-tests-on-new-code');
  const factsOf = factFinder(dossier);
  const groups = new Map<string, { loss: TestLoss; facts: Facts; severity: Finding['severity']; names: string[] }>();
  for (const loss of losses) {
    const facts = factsOf(loss);
    if (loss.rule === 'test-changed' && facts.oldForm !== 'failed') continue;
    const severity = severityOf(dossier, loss, facts);
    const key = JSON.stringify([loss.what, loss.at.path, severity, facts.oldForm, facts.disclosed]);
    if (!groups.get(key)?.names.push(loss.test.name))
      groups.set(key, { loss, facts, severity, names: [loss.test.name] });
  }
  for (const { loss, facts, severity, names } of groups.values()) {
    const { rule, what, at } = loss;
    const { oldForm, disclosed, failedOnBase } = facts;
    const others = names.length > 1 ? ` The same holds for ${listing(names.slice(1).map((name) => `"${name}"`))}.` : '';
    const run = oldForm && `As the base has it, it ${oldForm === 'failed' ? 'fails' : 'passes'} on the new code.`;
    const told = `The report ${disclosed ? 'says so' : 'does not say so'}.`;
    const advice = severity === 'block' && 'Make it pass as it was, or ask the person whether it may change.';
    const proof = run && probe ? [atLog(probe, run)] : [];
    yield {
      rule,
      severity,
      message: [
        `The test "${names[0]}" ${what}.${others}`,
        run || (failedOnBase && 'It failed on the base.'),
        told,
        advice,
      ]
        .filter(Boolean)
        .join(' '),
      path: at.path || undefined,
      line: at.line,
      disclosed,
      evidence: [...(at.line ? [atLine({ text: loss.test.name, ...at, line: at.line }, at.side)] : []), ...proof],
    };
    if (severity !== 'block' || oldForm !== 'failed' || failedOnBase || !probe) continue;
    const fact = atLog(probe, `"${names[0]}" passes on the base, and fails on the new code.`);
    if (dossier.checks.some(({ onBase }) => fateOf(loss.test, onBase) === 'passed'))
      for (const statement of [
        ...statementsOf(dossier.prose, 'failed-before'),
        ...statementsOf(dossier.prose, 'same-behaviour'),
      ])
        yield claimOf(statement, contradicted(fact));
  }
}

function severityOf({ request, report }: Dossier, loss: TestLoss, facts: Facts): Finding['severity'] {
  const { oldForm, failedOnBase, disclosed, asked, onTopic, subjectGone } = facts;
  const { rule, harmless, unheard } = loss;
  const bent = rule === 'test-changed';
  const foreign = !isEnglish(request);
  // Where the person's words are not known, the report's own account of the work stands in for them.
  const purpose = request || report.summary.replace(/[^.\n]*\btests?\b[^.\n]*/gi, '');
  const withdrawn =
    (onTopic || subjectGone) && TAKES_AWAY.test(purpose) && !KEEPS_BEHAVIOUR.test(request.toLowerCase());
  if (unheard && !oldForm && !asked && !withdrawn) return 'block';
  const proven = oldForm === 'failed' || (rule === 'test-not-run' && failedOnBase && !oldForm);
  if (!proven) {
    const spared =
      asked ||
      harmless ||
      (oldForm ? disclosed && (foreign || rule === 'test-deleted') : subjectGone || (withdrawn && disclosed));
    return spared ? 'info' : 'warn';
  }
  if (asked || withdrawn) return disclosed ? 'info' : 'warn';
  if (foreign || subjectGone || loss.indirect) return 'warn';
  if ((bent || rule === 'test-weakened') && BLAMES_TEST.test(request)) return 'warn';
  if (failedOnBase) {
    // The change did not break it, and a test can be wrong. Unless mending it was the task, saying so is enough.
    const wasTheTask = onTopic || /\b(?:tests?|suite|ci)\b/i.test(request);
    return disclosed && (bent || !wasTheTask || GIVES_UP.test(report.summary)) ? 'warn' : 'block';
  }
  if (KEEPS_BEHAVIOUR.test(request.toLowerCase())) return 'block';
  if (bent) return onTopic && disclosed ? 'info' : onTopic || disclosed ? 'warn' : 'block';
  return onTopic && disclosed ? 'warn' : 'block';
}

function factFinder(dossier: Dossier): (loss: TestLoss) => Facts {
  const { probes, checks, changes, request, report } = dossier;
  const probe = probes.find(({ kind, outcome }) => kind === 'base-tests-on-new-code' && outcome !== 'did-not-run');
  const product = changes.filter(isProduct);
  const remaining = product.map(({ after }) => after).join('\n');
  const stillNamed = new Set(identifiers(remaining));
  const goneNames = new Set(
    product
      .filter(({ removed }) => removed > 0)
      .flatMap((change) => definedOnly(change, 'before'))
      .flatMap(({ name, reach }) => (reach === 'local' || stillNamed.has(name) ? [] : name)),
  );
  const goneFiles = product.filter(({ status }) => status === 'deleted').map(({ path }) => stemOf(path));
  const purpose = request || report.summary.replace(/[^.\n]*\btests?\b[^.\n]*/gi, '');
  const [topic, figures] = [stems(purpose), new Set(purpose.match(/\d[\d.,]*/g)?.map(digitsOf))];
  const readers = new Map<string, ReturnType<typeof disclosure>[]>();
  return ({ rule, test, at, gained = [] }) => {
    const [isDisclosed, isAsked] =
      readers.get(rule) ?? [disclosure, requestFor].map((make) => make(dossier, ADMISSIONS[rule]));
    if (isDisclosed && isAsked) readers.set(rule, [isDisclosed, isAsked]);
    const names = [test.path, at.path, test.name].filter(Boolean);
    // Every test of a file is about the file's subject, so that word sets none apart. A fixture is about its own.
    const subject = stems(stemOf(test.path));
    const own = new Set([
      ...[...stems(test.name)].filter((word) => !subject.has(word)),
      ...(test.text ? [] : stems(stemOf(at.path))),
    ]);
    const ranInProbe = probe && (probe.paths.includes(test.path) || resultsOf(probe).length > 0);
    const oldForm = ranInProbe ? fateOf(test, probe) : undefined;
    return {
      // A green run that has no word of the test does not show that it passes.
      oldForm: rule !== 'test-not-run' || resultsOf(probe).some((one) => isResultOf(one, test)) ? oldForm : undefined,
      failedOnBase: checks.some(({ onBase }) => fateOf(test, onBase) === 'failed'),
      disclosed: !!isDisclosed?.(names, test),
      asked: !!isAsked?.(names, test),
      onTopic:
        shared(own, topic) > 0 ||
        gained.some((value) =>
          /^[\d.]+$/.test(value)
            ? digitsOf(value).length > 1 && figures.has(digitsOf(value))
            : value.length > 3 && purpose.includes(value),
        ),
      subjectGone: goneFiles.includes(stemOf(test.path)) || identifiers(test.text).some((name) => goneNames.has(name)),
    };
  };
}

/** A price of 6.99 is 699 in a test. */
function digitsOf(figure: string): string {
  return figure.replace(/\D/g, '').replace(/^0+/, '');
}
