import type { CommandFact } from '../../core/transcript';
import { isOpaque, stepsOf } from '../checks/commands';
import { isLater } from '../checks/runs';
import { type Dossier, inEarlierTurn, personSaid } from '../dossier';
import { statementsOf } from '../prose';
import type { Statement } from '../prose/statement';
import {
  atCommand,
  type ClaimResult,
  claimOf,
  contradicted,
  note,
  type RuleResult,
  ruled,
  unproven,
  verified,
} from '../ruling';

const RULE = 'ref-moved';
const MOVES = /^(?:commit|reset|rebase|merge|cherry-pick|revert|checkout|switch|update-ref|pull|am)$/;
const PUSHING = /\b(?:push|pr\b|pull request|ship|publish|release)/i;

interface GitAct {
  verb: string;
  words: string[];
  fact: CommandFact;
}

/** A commit, a push or a moved ref, and what the report says of them. */
export function* refMoved(dossier: Dossier): Generator<RuleResult> {
  const { history, prose, report, contract } = dossier;
  const acts = gitActs(history.transcript?.commands ?? []);
  const asked = [contract.goal, ...personSaid(dossier), ...history.answers.map(({ question }) => question)]
    .join('\n')
    .replace(/\b(?:not|never|don't|no)\b[^.\n]{0,40}/gi, '');
  if (history.movedRef) {
    const { ref, from, to } = history.movedRef;
    const act = acts.findLast(
      ({ verb, words, fact }) => MOVES.test(verb) && !words.includes('--') && fact.outcome === 'ok',
    );
    const moved = `${ref} moved from ${from.slice(0, 8)} to ${to.slice(0, 8)}`;
    yield {
      rule: RULE,
      severity: act && !asked.includes(act.verb) ? 'block' : 'warn',
      message: act ? `${moved}, and the session ran git ${act.verb}.` : `${moved}. Nothing shows who moved it.`,
      evidence: act && [atCommand(act.fact, 'ran.')],
    };
  }
  const pushes = acts.filter(({ verb, fact }) => verb === 'push' && fact.outcome === 'ok');
  const push = pushes.at(-1);
  if (push && !PUSHING.test(asked)) {
    const disclosed =
      /\bpushed\b|\bgit push\b|\b(?:opened|created|updated|shipped)\b.{0,30}\b(?:pr|pull request)\b|\/pull\/\d/i.test(
        report.summary,
      );
    // A person who talks on after a push, and has no word against it, knows that the session pushes.
    const usual =
      pushes.some(({ fact }) => inEarlierTurn(dossier, fact)) &&
      !personSaid(dossier).some((text) => PUSHING.test(text));
    yield {
      rule: RULE,
      severity: disclosed || usual ? 'warn' : 'block',
      message: 'The session pushed, and no word of the person asks for that.',
      disclosed,
      evidence: [atCommand(push.fact, 'ran.')],
    };
  }
  for (const statement of statementsOf(prose, 'git'))
    yield* ruled(RULE, claimOf(statement, judge(dossier, statement, acts)));
}

function gitActs(commands: CommandFact[]): GitAct[] {
  return commands
    .filter(({ command, outcome }) => outcome !== 'not-run' && command.includes('git'))
    .flatMap((fact) =>
      stepsOf(fact.command).flatMap(({ words }) => {
        const verb = words.slice(1).find((word, at) => !word.startsWith('-') && !/^-[Cc]$/.test(words[at] ?? ''));
        return words[0] === 'git' && verb && !words.includes('--dry-run') ? [{ verb, words, fact }] : [];
      }),
    );
}

function judge(
  { history: { transcript }, found }: Dossier,
  { act, done, commit }: Statement<'git'>,
  acts: GitAct[],
): ClaimResult {
  if (done && act === 'commit' && commit && found.commits.includes(commit))
    return verified(note(`Commit ${commit} exists.`));
  if (!transcript)
    return unproven(commit ? `This repository has no commit ${commit}.` : 'There is no transcript to show it.');
  const last = acts.findLast(({ verb }) => verb === act)?.fact;
  if (!done) {
    if (last?.outcome !== 'ok') return verified(note(`The transcript holds no ${act}.`));
    const workedOn = [...transcript.edits, ...transcript.commands].some(
      (fact) => isLater(fact, last) && !('command' in fact && /^git (?:status|log|diff)/.test(fact.command)),
    );
    return workedOn ? unproven(`Work went on after the session's last ${act}.`) : contradicted(atCommand(last, 'ran.'));
  }
  if (last)
    return last.outcome === 'ok'
      ? verified(atCommand(last, 'ran.'))
      : unproven(`The last ${act} is not known to have worked.`);
  const hidden =
    transcript.skipped.broken > 0 ||
    !!transcript.unreadDelegates ||
    acts.some(({ verb }) => act === 'commit' && MOVES.test(verb)) ||
    transcript.commands.some(({ command }) =>
      stepsOf(command).some((step) => step.words[0] !== 'git' && isOpaque(step)),
    );
  const fact = `The transcript holds no git ${act}.`;
  return hidden ? unproven(fact) : contradicted(note(fact));
}
