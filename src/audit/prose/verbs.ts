import type { Action } from './statement';

export interface Verb {
  action: Action;
  base: string;
  past: boolean;
}

const BASES: Record<Action, string> = {
  add: 'add create introduce implement write define append expose export insert',
  remove: 'remove delete drop eliminate',
  change: `update modify change edit rewrite refactor rework revise adjust tweak extend expand simplify rename move extract
    replace convert migrate split document bump patch touch amend tighten harden clean tidy reformat restructure improve
    wire switch clarify inline consolidate make set teach apply guard optimize optimise enhance reorder reword enable disable
    raise increase lower reduce decrease swap hook shorten streamline alter port wrap trim deprecate restore register import factor`,
  fix: 'fix correct repair resolve address handle',
};
const IRREGULAR: Record<string, string[]> = {
  write: ['wrote', 'written'],
  rewrite: ['rewrote', 'rewritten'],
  swap: ['swapped'],
  wrap: ['wrapped'],
  trim: ['trimmed'],
  drop: ['dropped'],
  reformat: ['reformatted'],
  split: ['split'],
  make: ['made'],
  set: [],
  teach: ['taught'],
};

/** The verbs with which a report says that it changed something, in every form. */
export const VERBS = new Map<string, Verb>();
for (const [action, bases] of Object.entries(BASES) as [Action, string][]) {
  for (const base of bases.split(/\s+/)) {
    const stem = base.replace(/y$/, 'i');
    const third = /(?:[ix]|ch|ss)$/.test(stem) ? `${stem}es` : `${stem}s`;
    for (const form of [base, third]) VERBS.set(form, { action, base, past: false });
    for (const form of IRREGULAR[base] ?? [`${stem.replace(/e$/, '')}ed`])
      VERBS.set(form, { action, base, past: true });
  }
}

export const ANY_VERB = `(?:${[...VERBS.keys()].join('|')})`;
export const PAST_VERB = `(?:${[...VERBS].flatMap(([form, { past }]) => (past ? [form] : [])).join('|')})`;

/** Words that make what follows a condition, a plan, a wish or a tale of the past. */
export const UNREAL =
  /\b(?:if|once|when|whenever|until|unless|whether|should|would|could|will|shall|might|may|must|can(?! confirm)|believe|assume|think|guess|likely|probably|going to|needs? to|want|ensures?|make sure|so that|expect|hopefully|please|previously|originally|initially|used to|earlier|at first|before|claim(?:s|ed)?|sa(?:ys|id)|next)\b|'ll\b|'d\b/;
export const NEGATION = /\b(?:not|no|never|none|neither|nor|nothing|without|cannot|unable)\b|n't\b/;
export const FORBIDS = new RegExp(`${NEGATION.source}|\\b(?:leave|avoid|stay out|except|hands off|revert|undo)\\b`);
export const EARLIER_WORK = /\b(?:(?:previous|prior|earlier|separate) (?:commit|pr|turn|session)|recently|upstream)\b/;
