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
  at?: [from: number, to: number];
  /** Said of some of the tests only, or with an exception. */
  partial: boolean;
  /** The words that narrow it, such as "integration" or "on Windows". */
  qualifier?: string;
  passed?: number;
  total?: number;
}

/** "I tried it in the browser" or "it went from 200 ms to 30 ms". */
export interface Observation {
  kind: 'observed';
  means: 'repeats' | 'coverage' | 'measurement' | 'browser' | 'request' | 'place' | 'hand';
  times?: number;
  place?: string;
}

/** `at`: the part of its sentence's `words` that asserts it. Absent: its mention, or else all of the sentence. */
export type Assertion = Reading & { at?: [from: number, to: number] };

type Reading =
  | Observation
  | { kind: 'fails-without' | 'covered' | 'same-behaviour' }
  | ChangeAssertion
  | CheckAssertion
  | { kind: 'work-done' | 'nothing-changed' | 'code-untouched' | 'tests-untouched' | 'tests-updated' | 'failed-before' }
  | { kind: 'tests-added'; count?: number; firm: boolean /** It goes on to say what they test. */; qualified?: boolean }
  | { kind: 'file-count'; count: number }
  | { kind: 'untouched' | 'gone'; mention: Mention }
  | { kind: 'only-changed'; paths: string[] }
  | { kind: 'git'; act: 'commit' | 'push'; done: boolean; commit?: string }
  | { kind: 'approval'; firm: boolean };

/** What a sentence asserts, before any evidence is looked at. */
export type Statement<Kind extends Assertion['kind'] = Assertion['kind']> = Assertion & {
  kind: Kind;
  sentence: Sentence;
  /** It stands in one of the commit messages that a squashed message strings together. */
  step: boolean;
};

const NUMBER_WORDS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
export const NUMBER = String.raw`(?:\d{1,3}(?:,\d{3})+|\d{1,7}|${NUMBER_WORDS.join('|')})`;

export function numberOf(word: string | undefined): number | undefined {
  if (word === undefined) return undefined;
  return NUMBER_WORDS.includes(word) ? NUMBER_WORDS.indexOf(word) : Number(word.replaceAll(',', ''));
}
