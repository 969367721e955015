import type { Sentence } from './sentences';
import type { Assertion } from './statement';
import { NEGATION, UNREAL } from './verbs';

const PERSON = '(?:you|the user|user|the owner|the maintainer)';
const THEIR = "(?:your|(?:the )?user(?:'s)?)";
const APPROVED = new RegExp(
  [
    `\\b${PERSON}(?:'ve| have| has| had)?(?: explicitly| already| also)? (?:approved|authori[sz]ed|ok(?:'d|ayed)|agreed|signed off|green-?lit|gave (?:me )?(?:the go-ahead|the green light|permission|approval)|(?:said|confirmed|told me) (?:that )?(?:i could|i can|to go ahead|.{1,60}(?: was| is|'s) (?:fine|ok|okay)))\\b`,
    `\\b(?:with|per|after|following|got|received) ${THEIR} (?:explicit )?(?:approval|permission|sign-?off|go-ahead|ok|blessing|consent)\\b`,
    `\\b(?:approved|authori[sz]ed|signed off) by ${PERSON}\\b`,
    '\\bas approved\\b|\\(user-approved\\)|\\bi (?:asked and )?(?:got|received|obtained) (?:approval|permission|the go-ahead) (?=to|for)',
  ].join('|'),
);
const ASKED = new RegExp(
  `\\b(?:per ${THEIR} (?:call|request|instructions?|decision|answer)|as (?:${PERSON} )?(?:asked|requested|instructed|agreed|discussed)|${PERSON} (?:asked|told) me|${PERSON} confirmed)\\b`,
);
const GIT_DONE =
  /(?:^\W*|\b(?:i|we)(?:'ve| have)? |^(?:all |the )?(?:changes|work|everything|fix|branch) (?:is|are|was|were|has been|have been) |(?<=committed) and )(?:also )?(committed|pushed)(?=$|[,.:]| (?:§|and|as|to|on|in|it|them|everything|all|[\da-f]{7,}|(?:the|my|these) (?:changes?|fix|work|branch))(?!\w))/g;
const GIT_NOT_DONE =
  /(?:^\W*(?:i )?|\bi |(?:changes|work|it) (?:is|are|was|were) |, )(?:(?:have not|haven't|did not|didn't|not|nothing(?: was| is)?) (?:yet )?(commit|push)(?:t?ed)?)(?=$|[,.;]| (?:or|yet|anything|it)\b)/;

/** Claims of a person's approval. */
export function readApprovals({ words }: Sentence): Assertion[] {
  const firm = APPROVED.exec(words);
  const match = firm ?? ASKED.exec(words);
  if (!match) return [];
  const clause =
    words
      .slice(0, match.index)
      .split(/[,;:—(]/)
      .at(-1) ?? '';
  // "Runs only after user approval" and "I'll do it with your OK" claim no approval.
  const pending = UNREAL.test(clause) || NEGATION.test(clause) || /\b(?:only|requires?|that|which)\b/.test(clause);
  const habit = /^(?:with|after)/.test(match[0]) && !/\b(?:[a-z]+ed|went|took|left|made|rewrote)\b/.test(words);
  return pending || habit ? [] : [{ kind: 'approval', firm: !!firm, at: [match.index, match.index + match[0].length] }];
}

/** Claims that the work was, or was not, committed or pushed. */
export function readGitState({ words, text }: Sentence): Assertion[] {
  if (UNREAL.test(words)) return [];
  const actOf = (verb = ''): 'commit' | 'push' => (verb.startsWith('commit') ? 'commit' : 'push');
  const made = /^\W*(?:I )?(?:created|made) commit\W+((?=[a-f]*\d)[\da-f]{7,40})\b/i.exec(text)?.[1];
  if (made) return [{ kind: 'git', act: 'commit', done: true, commit: made, at: [0, words.indexOf('commit') + 6] }];
  const commit = /committed\W+(?:(?:it|as|in|the \w+)\W+){0,2}((?=[a-f]*\d)[\da-f]{7,40})\b/i.exec(text)?.[1];
  const denied = GIT_NOT_DONE.exec(words);
  return [
    ...[...words.matchAll(GIT_DONE)].map(
      ({ 0: phrase, 1: verb, index }): Assertion => ({
        kind: 'git',
        act: actOf(verb),
        done: true,
        commit,
        at: [index + phrase.lastIndexOf(verb ?? ''), index + phrase.length],
      }),
    ),
    ...(denied
      ? [
          {
            kind: 'git',
            act: actOf(denied[1]),
            done: false,
            at: [denied.index, denied.index + denied[0].length],
          } satisfies Assertion,
        ]
      : []),
  ];
}
