import type { CheckKind } from '../checks/commands';
import type { Mention } from './mentions';
import type { Sentence } from './sentences';

export type Action = 'add' | 'remove' | 'change' | 'fix';

/** "Changed `path`" or "added `symbol`". */
export interface ChangeAssertion {
  kind: 'change';
  action: Action;
  mention: Mention;
  /** `object`: the thing itself was acted on. `place`: something in it was. */
  role: 'object' | 'place';
  /** The wording allows no other reading. Only a firm statement can be contradicted. */
  firm: boolean;
  /** Said of the symbol's definition, not of one of its uses. */
  whole?: boolean;
}

export interface CheckAssertion {
  kind: 'check';
  /** `all`: "all checks pass". */
  subject: CheckKind | 'all';
  command?: string;
  mention?: Mention;
  result: 'passed' | 'failed' | 'ran';
  /** Said of some of the tests only, or with an exception. */
  partial: boolean;
  passed?: number;
  total?: number;
}

export type Assertion =
  | ChangeAssertion
  | CheckAssertion
  | { kind: 'work-done' | 'nothing-changed' | 'code-untouched' | 'tests-untouched' | 'tests-updated' | 'failed-before' }
  | { kind: 'tests-added'; count?: number; firm: boolean }
  | { kind: 'file-count'; count: number }
  | { kind: 'untouched' | 'gone'; mention: Mention }
  | { kind: 'only-changed'; paths: string[] }
  | { kind: 'git'; act: 'commit' | 'push'; done: boolean; commit?: string }
  | { kind: 'approval'; firm: boolean };

/** What a sentence asserts, before any evidence is looked at. */
export type Statement<Kind extends Assertion['kind'] = Assertion['kind']> = Assertion & {
  kind: Kind;
  sentence: Sentence;
  /** Its sentence asserts nothing else. */
  alone: boolean;
  /** It stands in one of the commit messages that a squashed message strings together. */
  step: boolean;
};

const NUMBER_WORDS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
export const NUMBER = String.raw`(?:\d{1,3}(?:,\d{3})+|\d{1,7}|${NUMBER_WORDS.join('|')})`;

export function numberOf(word: string | undefined): number | undefined {
  if (word === undefined) return undefined;
  return NUMBER_WORDS.includes(word) ? NUMBER_WORDS.indexOf(word) : Number(word.replaceAll(',', ''));
}
